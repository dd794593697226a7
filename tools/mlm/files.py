"""Finding a model's files, and fetching them on first use."""

from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from clozebot.tools.errors import ModelError
from clozebot.tools.progress import Progress, silent

WITHOUT_WEIGHTS = ("config.json", "tokenizer.json")
WEIGHTS = "model.safetensors"
_ALL = (*WITHOUT_WEIGHTS, WEIGHTS)


def is_cached(name: str, *, with_weights: bool) -> bool:
    filenames = _ALL if with_weights else WITHOUT_WEIGHTS
    return all(isinstance(try_to_load_from_cache(name, filename), str) for filename in filenames)


def fetch_model(name: str, progress: Progress = silent, filenames: tuple[str, ...] = _ALL) -> Path:
    """The folder of a Hugging Face model, or `name` itself if that is an absolute path.

    Only missing files are downloaded, so a cached model needs no network.
    """
    if Path(name).is_absolute():
        return Path(name)
    for filename in filenames:
        path = try_to_load_from_cache(name, filename)
        if not isinstance(path, str):
            progress(f"Downloading {name} (first use only)", 0)
            try:
                path = hf_hub_download(name, filename)
            except Exception as error:  # the hub client raises its own, its HTTP library's and the system's errors
                raise ModelError(
                    f"Could not download {name} from huggingface.co ({type(error).__name__}). "
                    "Check the connection and the free disk space, then try again."
                ) from error
    return Path(str(path)).parent


def not_loaded(name: str, folder: Path, error: Exception) -> ModelError:
    home = folder if Path(name).is_absolute() else folder.parent.parent
    return ModelError(
        f"Could not load {name} ({type(error).__name__}). "
        f"Check the device and the free memory, or delete {home} to download it again."
    )
