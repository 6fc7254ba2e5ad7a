// What differs between two texts: by word, or by line where they are too unlike for that.

const MAX_EDITS = 1500; // time and memory grow with its square
const BY_WORD =
  /\s+|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Hangul}\p{N}\p{M}_]+|[^]\p{M}*/gu;
const BY_LINE = /[^\n]+|\n/g;

/** Myers' algorithm: how far along `before` each diagonal reaches, after each number of edits. */
function frontiers(before, after) {
  const history = [];
  for (let edits = 0; edits <= MAX_EDITS; edits++) {
    const reach = new Int32Array(edits + 1);
    const previous = history[edits - 1];
    history.push(reach);
    for (let removed = 0; removed <= edits; removed++) {
      let x = 0;
      if (edits) x = cameByInsertion(previous, removed) ? previous[removed] : previous[removed - 1] + 1;
      let y = x + edits - 2 * removed;
      while (x < before.length && y < after.length && before[x] === after[y]) (x++, y++);
      reach[removed] = x;
      if (x >= before.length && y >= after.length) return { history, removed };
    }
  }
  return null;
}

function cameByInsertion(previous, removed) {
  return removed === 0 || (removed < previous.length && previous[removed - 1] < previous[removed]);
}

/** For each side, which of its tokens changed. */
function changedTokens(before, after) {
  const found = frontiers(before, after);
  if (!found) return null;
  const changed = [before.map(() => false), after.map(() => false)];
  let { removed } = found;
  for (let edits = found.history.length - 2; edits >= 0; edits--) {
    const previous = found.history[edits];
    if (cameByInsertion(previous, removed)) changed[1][previous[removed] + edits - 2 * removed] = true;
    else changed[0][previous[--removed]] = true;
  }
  return changed;
}

function toSpans(tokens, changed) {
  const spans = [];
  tokens.forEach((text, index) => {
    // A shared space between two changed words would only chop the marking up.
    const differs = changed[index] || (text === " " && changed[index - 1] && changed[index + 1]) === true;
    if (spans.at(-1)?.differs === differs) spans.at(-1).text += text;
    else spans.push({ text, differs });
  });
  return spans;
}

/** Each text as spans of {text, differs}. */
export function differences(before, after) {
  for (const pattern of [BY_WORD, BY_LINE]) {
    const sides = [before, after].map((text) => text.match(pattern) ?? []);
    const changed = changedTokens(...sides);
    if (changed) return sides.map((tokens, side) => toSpans(tokens, changed[side]));
  }
  return [before, after].map((text) => [{ text, differs: true }]);
}
