from .core.errors import EngineError as EngineError
from .core.errors import FijiBridgeError as FijiBridgeError
from .core.errors import InputError as InputError
from .core.version import __version__ as __version__
from .images.files import read_image as read_image
from .images.image import Image as Image
