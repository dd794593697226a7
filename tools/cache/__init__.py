"""Work that need not be done twice, kept in a folder."""

from clozebot.tools.cache.files import CacheFile, digest
from clozebot.tools.cache.results import CachedResult
from clozebot.tools.cache.version import code_version

__all__ = ["CacheFile", "CachedResult", "code_version", "digest"]
