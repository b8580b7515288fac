from .convert import from_java as from_java
from .jvm import Runtime as Runtime
from .jvm import start as start
