"""What judgements, scores and thresholds show."""

import math
from collections.abc import Mapping
from typing import Any

from beliefnet.judgement.calibration import Scorecard
from beliefnet.judgement.coherence import Coherence
from beliefnet.judgement.cooke_model import ClassicalModel, Robustness
from beliefnet.judgement.decision_curves import NetBenefit
from beliefnet.judgement.distributions import SHOWN_LEVELS, Distribution, Information
from beliefnet.judgement.families import Beta, Dirichlet
from beliefnet.judgement.forecast_comparison import Dominance, PredictionChoice
from beliefnet.judgement.marker_thresholds import MarkerComparison, Threshold
from beliefnet.judgement.pooled_distributions import Pool
from beliefnet.judgement.pooling import DiscretePool
from beliefnet.judgement.probability_elicitation import Bets
from beliefnet.judgement.utility_elicitation import LossRatio, Utilities
from beliefnet.model.display import Result
from beliefnet.model.names import listing
from beliefnet.model.odds import say_percent, shares_of, uncertain
from beliefnet.present.candidate_sentences import WHAT_A_BIT_IS
from beliefnet.present.document import Bar, Document, Heading, Span, Table, say_number, shortened, view


def _say_uncertain(probability: float) -> str:
    return say_percent(uncertain(probability))


def _figures(result: Result, headings: Mapping[str, str], digits: int = 4) -> Table:
    """Tabulate a result's rows: a name, and then numbers."""
    name, *numbers = headings
    rows = [[str(row[name]), *(say_number(row[key], digits) for key in numbers)] for row in result._rows()]
    return Table(list(headings.values()), "<" + ">" * len(numbers), rows)


@view.register
def _(judged: Distribution) -> Document:
    say: Any = _say_uncertain if isinstance(judged, Beta) else lambda number: say_number(number, 4)
    low, lower, median, upper, high = (say(judged.quantile(level)) for level in SHOWN_LEVELS)
    firmness = [f"It is as firm as {say_number(judged.sample_size, 3)} cases."] if isinstance(judged, Beta) else []
    return [
        Heading(str(judged)),
        f"The mean is {say(judged.mean())} and the median {median}. It is an even bet that the truth lies between "
        f"{lower} and {upper}, and 9 to 1 that it lies between {low} and {high}.",
        *firmness,
    ]


def predictive_table(judged: Beta, trials: int) -> Table:
    chances = judged.predictive(trials)
    shown = [count for count, chance in enumerate(chances) if chance > max(chances) / 50]
    rows = [
        [str(count), _say_uncertain(chances[count]), Bar(chances[count] / max(chances))]
        for count in shown[:: len(shown) // 30 + 1]
    ]
    return Table([f"Of {trials}", "Chance", ""], ">><", rows)


@view.register
def _(judged: Dirichlet) -> Document:
    rows = []
    for state in judged.counts:
        rate = judged.rate(state)
        figures = rate.quantile(0.05), rate.mean(), rate.quantile(0.95)
        rows.append([state, *map(_say_uncertain, figures), Span(figures[0], figures[2], figures[1])])
    return [
        Heading(f"As firm as {say_number(judged.sample_size, 3)} cases"),
        Table(["State", "5%", "Mean", "95%", ""], "<>>><", rows),
    ]


def _sharpest(rows: list[dict[str, Any]], key: str, sign: int) -> Document:
    *experts, pooled = rows
    sharpest = max(experts, key=lambda row: sign * row[key])
    vaguer = sign * (sharpest[key] - pooled[key]) > 1e-9
    return [
        f"The pool is less informative than {sharpest['name']} alone. That does not make it the worse forecast."
    ] * vaguer


@view.register
def _(pooled: Pool) -> Document:
    members = pooled._rows()
    rows = [
        [
            row["name"],
            say_number(row["weight"], 3),
            *(say_number(row["quantiles"][level]) for level in ("0.05", "0.5", "0.95")),
            say_number(row["mean"]),
            *(f"{row[key]:.4f}" for key in ("entropy", "information")),
        ]
        for row in members
    ]
    return [
        Heading(str(pooled).capitalize()),
        Table(["Judge", "Weight", "5%", "50%", "95%", "Mean", "Entropy", "Information"], "<>>>>>>>", rows),
        f"Both are in nats. Entropy depends on the unit; information is against {members[0]['reference']}.",
        *_sharpest(members, "information", 1),
    ]


@view.register
def _(pooled: DiscretePool) -> Document:
    members = pooled._rows()
    rows = [
        [
            row["name"],
            say_number(row["weight"], 3),
            *map(say_percent, shares_of(row["probabilities"].values())),
            f"{row['entropy']:.4f}",
        ]
        for row in members
    ]
    headings = ["Judge", "Weight", *pooled.probabilities, "Entropy"]
    return [
        Heading(f"{pooled.method.capitalize()} pool"),
        Table(headings, "<" + ">" * (len(headings) - 1), rows),
        *_sharpest(members, "entropy", -1),
    ]


@view.register
def _(found: Information) -> Document:
    outside = f", leaving out the {say_percent(found.outside)} that lies beyond it" if found.outside > 1e-6 else ""
    return [f"{found.nats:.4f} nats of information against {found.reference}{outside}."]


@view.register
def _(bets: Bets) -> Document:
    between = f" (between {say_percent(bets.low)} and {say_percent(bets.high)})" if bets.low < bets.high else ""
    document: Document = [f"Your bets say {say_percent(bets.anticipated)}{between}."]
    if bets.professed is not None:
        verdict = (
            "agrees" if bets.agrees else f"is {'more' if bets.professed > bets.high else 'less'} than you would bet on"
        )
        document.append(f"You first said {say_percent(bets.professed)}, which {verdict}.")
    return document


@view.register
def _(found: Coherence) -> Document:
    table = _figures(found, {"question": "Question", "answer": "Answer", "nearest": "Nearest coherent"})
    return ["These answers can hold together."] if found.coherent else [*found.problems, table]


@view.register
def _(losses: LossRatio) -> Document:
    return [
        f"Failing to act when you should is {say_number(losses.ratio, 3)} times as bad as acting needlessly. "
        f"So act whenever the probability is above {say_percent(losses.indifference)}."
    ]


@view.register
def _(found: Utilities) -> Document:
    return [
        Table(["Outcome", "Utility", ""], "<><", [[str(o), f"{u:.3f}", Bar(u)] for o, u in found.utilities.items()])
    ]


@view.register
def _(model: ClassicalModel) -> Document:
    cutoff = f", cut-off {model.cutoff:.3g}" if model.weighting != "equal" else ""
    scores = _figures(
        model, {"name": "Expert", "calibration": "Calibration", "information": "Information", "weight": "Weight"}
    )
    truths = dict(zip(model.study.items, model.study.truths.tolist(), strict=True))
    rows = [
        [
            item,
            *(say_number(value, 4) for value in values),
            "" if math.isnan(truths[item]) else say_number(truths[item], 4),
        ]
        for item, values in model.quantiles.items()
    ]
    headings = ["Pooled item", *map(say_percent, model.levels), "Truth"]
    unanswered = [item for item in truths if item not in model.quantiles]
    return [
        Heading(f"Cooke's classical model: {model.weighting} weights{cutoff}"),
        scores,
        *_sharpest(model._rows(), "information", 1),
        Table(headings, "<" + ">" * (len(headings) - 1), rows),
        *([f"No expert with any weight answered {listing(unanswered)}."] if unanswered else []),
    ]


@view.register
def _(found: Robustness) -> Document:
    whole = (
        f"With everything, calibration is {found.pool.calibration:.4g} and information {found.pool.information:.4g}."
    )
    return [whole, _figures(found, {"without": "Without", "calibration": "Calibration", "information": "Information"})]


@view.register
def _(card: Scorecard) -> Document:
    rows = [
        [
            say_percent(b.forecast),
            f"{b.cases:,}",
            say_percent(b.observed),
            f"{say_percent(b.low)} to {say_percent(b.high)}",
            Span(b.low, b.high, b.forecast),
        ]
        for b in card.calibration
    ]
    event = f"{card.event}, which" if card.event else "an event that"
    return [
        Heading(f"{card.cases:,} forecasts of {event} happened {say_percent(card.base_rate)} of the time"),
        f"Log score {say_number(card.log_score, 4)}, Brier score {say_number(card.brier_score, 4)}; lower is better. "
        f"Skill over the base rate: {min(card.skill, 0.999) if card.brier_score else 1:.1%}.",
        Table(["Forecast", "Cases", "Happened", "90% interval", ""], ">>>><", rows),
        _say_overconfidence(card),
        _say_correction(card),
    ]


def _say_overconfidence(card: Scorecard) -> str:
    if not (points := round(100 * card.overconfidence, 1)):
        return "The favoured side won about as often as forecast."
    return f"The favoured side won {abs(points):.1f} points {'less' if points > 0 else 'more'} often than forecast."


def _say_correction(card: Scorecard) -> str:
    if (card.slope, card.shift) == (1, 0):
        return "These cases give no clear reason to correct the forecasts."
    shift = f" and add {card.shift:.2g}" if round(card.shift, 2) else ""
    outcome = _say_uncertain(card.corrected(0.9))
    return f"To correct, multiply log odds by {card.slope:.3g}{shift}: 90% becomes {outcome}."


@view.register
def _(choice: PredictionChoice) -> Document:
    caveat = " It is only the sharpest: with no belief given all of them, own entropy is a fallback."
    fallback = "" if choice.expected_losses else caveat
    table = _figures(choice, {"name": "Prediction", "entropy": "Own entropy", "expected_loss": "Expected loss"})
    return [f"Choose {choice.best}.{fallback}", table, *choice.conflicts]


@view.register
def _(found: Dominance) -> Document:
    verdict = (
        f"The others add nothing to {listing(found.dominant, 'or')}."
        if found.dominant
        else "Each would gain from hearing the others."
    )
    return [
        Heading(f"Forecasters of {found.target}"),
        verdict,
        _figures(found, {"name": "Forecaster", "gap_bits": "Gap in bits"}),
        WHAT_A_BIT_IS,
        f"Picking the sharpest forecast picks a worse one {say_percent(found.sharpest_misleads)} of the time.",
    ]


@view.register
def _(found: Threshold) -> Document:
    rule = f"Act when the marker is {found.direction} {say_number(found.cut, 6)}."
    rule = "Always act." if math.isinf(found.cut) else rule
    rule = rule if found.hits + found.false_alarms else "Never act."
    other_cuts = [say_number(cut, 6) for cut in found.cuts[1:]]
    ties = f" Other cuts that tie: {listing(other_cuts)}." if other_cuts else ""
    is_useless = found.held_out_score <= found.baseline
    scores = {
        "Best cut, on these cases": found.score,
        "Best cut, each case held out": found.held_out_score,
        "Always act": found.always,
        "Never act": found.never,
    }
    counts = [
        ["Act", f"{found.hits:,}", f"{found.false_alarms:,}"],
        ["Do not", f"{found.misses:,}", f"{found.correct_rejections:,}"],
    ]
    return [
        rule + ties,
        Table(["Rule", "Score"], "<>", [[name, say_number(score)] for name, score in scores.items()]),
        Table(["Choice", "Positive", "Negative"], "<>>", counts),
        f"Sensitivity {say_percent(found.sensitivity)}, specificity {say_percent(found.specificity)}, "
        f"skill {found.skill:.3f}, AUC {found.auc:.3f}.",
        *(["Held out, the cut does no better than ignoring the marker."] if is_useless else []),
        *(["On the whole, positives lie on the other side of the negatives."] if found.auc < 0.45 else []),
    ]


@view.register
def _(found: MarkerComparison) -> Document:
    rows = [
        [
            name,
            f"{each.direction} {say_number(each.cut, 6)}",
            say_number(each.score),
            say_number(each.held_out_score),
            f"{each.skill:.3f}",
            f"{each.auc:.3f}",
        ]
        for name, each in found.markers.items()
    ]
    baselines = [f"Ignoring the markers scores {say_number(each.baseline)}." for each in found.markers.values()][:1]
    return [Table(["Marker", "Act", "Score", "Held out", "Skill", "AUC"], "<>>>>>", rows), *baselines]


@view.register
def _(curve: NetBenefit) -> Document:
    return shortened(
        _figures(curve, {"threshold": "Risk threshold", "model": "Net benefit", "always": "Always acting"}),
        "thresholds",
        100,
    )
