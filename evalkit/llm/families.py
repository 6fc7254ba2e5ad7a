"""Judges favour answers written by their own kind."""

import re

_FAMILIES = {
    "openai": r"(chat)?gpt|o[134](?![a-z0-9])|codex",
    "anthropic": r"claude",
    "google": r"gemini|gemma|palm",
    "meta": r"llama",
    "mistral": r"(mi[sx]|code|dev|magi|mini|pix)s?tral",
    "deepseek": r"deepseek",
    "alibaba": r"qwen|qwq",
    "xai": r"grok",
    "cohere": r"command",
    "amazon": r"nova|titan",
    "microsoft": r"phi(?![a-z])",
    "moonshot": r"kimi",
    "zhipu": r"glm",
}
_ANY_FAMILY = "|".join(rf"(?<![a-z0-9])(?P<{family}>{names})" for family, names in _FAMILIES.items())


def same_family(judge: str, agent: str) -> bool:
    """By the model's own name, not its provider's: one provider may serve many families."""
    return _family(judge) == _family(agent)


def _family(model: str) -> str:
    name = model.lower().rpartition("/")[2]
    known = re.search(_ANY_FAMILY, name)
    return known.lastgroup if known and known.lastgroup else re.sub(r"-\d.*|@.*", "", name)
