"""A case, called from each language."""

from .in_process import from_c, from_python
from .managed import from_csharp, from_java

LANGUAGES = {"C": from_c, "Java": from_java, "C#": from_csharp, "Python": from_python}
