"""What the commands under Plugins > Fiji Bridge share. This is Jython 2.7, and is installed in Fiji's jars/Lib."""
