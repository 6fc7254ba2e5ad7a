"""Answers questions from a staff handbook: retrieves passages, then answers from them alone."""

import os
import re
from pathlib import Path

PASSAGES_USED = 2
MIN_OVERLAP = 0.5  # the share of the question's words that a passage must have
UNKNOWN = "The handbook does not say."
STOP_WORDS = r"\b(a|an|can|do|for|get|how|i|is|long|many|much|my|of|often|the|to|what|when)\b"

passages = []


def load_handbook():
    """`agent.setup` runs this once in each worker, outside any sample's time."""
    for page in sorted((Path(__file__).parent / "handbook").glob("*.md")):
        passages.extend(page.read_text(encoding="utf-8").strip().split("\n\n"))


def answer(question):
    ranked = sorted(passages, key=lambda passage: -_overlap(question, passage))
    context = [passage for passage in ranked[:PASSAGES_USED] if _overlap(question, passage) >= MIN_OVERLAP]
    return {"output": _write(question, context) if context else UNKNOWN, "context": context}


def _write(question, context):
    model = os.environ.get("RAG_MODEL")
    if not model:  # quote the best sentence
        sentences = [sentence for passage in context for sentence in re.split(r"(?<=\.) ", passage)]
        return max(sentences, key=lambda sentence: _overlap(question, sentence))
    import litellm

    prompt = f"Answer only from these passages. Otherwise say: {UNKNOWN}\n\n" + "\n\n".join(context)
    return litellm.completion(
        model, [{"role": "system", "content": prompt}, {"role": "user", "content": question}]
    )


def _overlap(question, text):
    asked = _stems(question)
    return len(asked & _stems(text)) / (len(asked) or 1)


def _stems(text):
    return {word.rstrip("s")[:5] for word in re.findall(r"[a-z]{2,}", re.sub(STOP_WORDS, "", text.lower()))}
