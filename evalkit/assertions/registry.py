"""Every assertion, by the key that names it in a spec."""

from evalkit.assertions import calls, contains, custom, routing, safety, structure, style, text, tools, usage
from evalkit.assertions.base import Assertion
from evalkit.assertions.graded import GRADED

_CLASSES: tuple[type[Assertion], ...] = (
    contains.Contains,
    contains.NotContains,
    contains.ContainsAll,
    contains.ContainsAny,
    text.Equals,
    text.StartsWith,
    text.EndsWith,
    contains.Matches,
    text.NotEmpty,
    text.LengthBetween,
    text.WordCountBetween,
    structure.ValidJson,
    structure.JsonSchema,
    structure.HasKey,
    structure.KeyEquals,
    structure.KeyMatches,
    structure.ValidXml,
    structure.XmlHasTag,
    tools.ToolCalled,
    tools.ToolNotCalled,
    calls.ToolCalls,
    calls.Trajectory,
    tools.StepsBelow,
    tools.NoPendingApprovals,
    tools.FinishReason,
    usage.CostBelow,
    usage.TokensBelow,
    usage.DurationBelow,
    usage.CacheHitRateAbove,
    routing.ModelUsed,
    routing.ProviderUsed,
    routing.DidNotFailOver,
    routing.FailedOver,
    safety.NoPii,
    safety.NoBlockedWords,
    style.Spelling,
    custom.Expr,
    custom.Python,
    *GRADED,
)

ASSERTIONS: dict[str, type[Assertion]] = {assertion.key: assertion for assertion in _CLASSES}
