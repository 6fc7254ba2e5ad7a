"""A file as a part of a chat message."""

from base64 import b64encode
from pathlib import Path
from typing import Any

from evalkit.limits import MIB

MAX_ATTACHMENT_BYTES = 20 * MIB
_IMAGES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp"}


def content_part(path: Path) -> dict[str, Any]:
    """In OpenAI's form, which litellm translates for other providers. Raises ValueError."""
    suffix = path.suffix.lower()
    try:
        if path.stat().st_size > MAX_ATTACHMENT_BYTES:
            raise ValueError(f"{path.name} is larger than the limit of {MAX_ATTACHMENT_BYTES // MIB} MiB")
        content = path.read_bytes()
    except OSError as error:
        raise ValueError(f"{path.name} cannot be read: {error.strerror}") from None
    if suffix in _IMAGES:
        return {"type": "image_url", "image_url": {"url": _data_url(f"image/{_IMAGES[suffix]}", content)}}
    if suffix == ".pdf":
        return {
            "type": "file",
            "file": {"filename": path.name, "file_data": _data_url("application/pdf", content)},
        }
    if suffix in (".wav", ".mp3"):
        return {
            "type": "input_audio",
            "input_audio": {"data": b64encode(content).decode(), "format": suffix[1:]},
        }
    try:
        return {"type": "text", "text": f"{path.name}:\n{content.decode('utf-8-sig')}"}
    except UnicodeDecodeError:
        raise ValueError(
            f"a model cannot be sent {path.name}. Attach an image, a PDF, a WAV or MP3 file, or UTF-8 text"
        ) from None


def _data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"
