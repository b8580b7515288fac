"""Runs in the JVM: each line of input is code, and its variable `result` is the answer.

With ImageJ2 on the class path this is a whole Fiji. Otherwise it is ImageJ 1.x under SciJava's script framework.
"""

from __future__ import unicode_literals

import json
import sys
import traceback

from java.awt import EventQueue, GraphicsEnvironment
from java.io import BufferedReader, File, FileDescriptor, FileOutputStream, InputStreamReader, PrintStream, StringWriter
from java.lang import System, Throwable
from org.scijava.script import ScriptInfo, ScriptService

HEADLESS = GraphicsEnvironment.isHeadless()
IS_FIJI = sys.argv[1] == "fiji"

if IS_FIJI:
    from net.imagej import ImageJ

    gateway = ImageJ()
    context = gateway.context()
    if not HEADLESS:
        gateway.ui().showUI()
else:
    from ij import ImageJ, ImagePlus
    from org.python.jsr223 import PyScriptEngineFactory
    from org.scijava import Context

    context = Context()
    context.getService(ScriptService).addAlias(ImagePlus)
    context.getService(ScriptService).getIndex().add(PyScriptEngineFactory(), False)
    if not HEADLESS:
        ImageJ()

# ImageJ2 must patch these classes before they load.
from ij import IJ, WindowManager  # noqa: E402
from ij.measure import ResultsTable  # noqa: E402
from ij.plugin.frame import RoiManager  # noqa: E402


def run(command, **inputs):
    """Run an installed command as if its dialog had been answered, and return its message, if any."""
    script = "%s/scripts/Plugins/Fiji_Bridge/%s.py" % (System.getProperty("plugins.dir"), command.replace(" ", "_"))
    info = ScriptInfo(context, File(script))
    module, errors = info.createModule(), StringWriter()
    module.setContext(context)
    module.setErrorWriter(errors)
    assert set(inputs) <= {item.getName() for item in info.inputs()}
    for item in info.inputs():
        value = inputs.get(item.getName(), item.getDefaultValue())
        if value is not None and item.getType().getSimpleName() in ("File", "ImagePlus"):
            value = File(value) if item.getType() is File else WindowManager.getImage(value)
        module.setInput(item.getName(), value)
    IJ.getErrorMessage()
    IJ.redirectErrorMessages(True)
    module.run()
    assert not errors.toString(), errors.toString()[:900]
    message = IJ.getErrorMessage()
    return message and " ".join(message.split())


def table(title):
    shown = ResultsTable.getResultsTable(title)
    return shown and [
        {name: shown.getStringValue(name, row) for name in shown.getHeadings()} for row in range(shown.size())
    ]


def rois():
    return list(RoiManager.getInstance().getRoisAsArray()) if RoiManager.getInstance() else []


def close_all():
    for number in WindowManager.getIDList() or []:
        WindowManager.getImage(number).changes = False
        WindowManager.getImage(number).close()
    if RoiManager.getInstance():
        EventQueue.invokeAndWait(RoiManager.getInstance().reset)
    for window in WindowManager.getNonImageWindows():
        if window.getClass().getSimpleName() == "TextWindow":
            window.close(False)


def serve():
    answers = PrintStream(FileOutputStream(FileDescriptor.out), True)
    for line in iter(BufferedReader(InputStreamReader(getattr(System, "in"))).readLine, None):
        scope = dict(globals(), result=None, **json.loads(line))
        try:
            exec(scope["code"], scope)
            answer = json.dumps({"result": scope["result"]})
        except (Exception, Throwable):
            answer = json.dumps({"failure": traceback.format_exc() + repr(sys.exc_info()[1])})
        answers.println("\nanswer " + answer)
    System.exit(0)


serve()
