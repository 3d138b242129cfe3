"""Ferri, Hernández-Orallo and Telle (IJCAI 2022)."""

from dataclasses import replace

from report import NOT_GIVEN, Report

import teachopt as to

# q(c), q(c, 3) and q(c, 11); then the printed p(c, ∅), p(c, {3}) and p(c, {3, 11}).
TABLES_3_AND_2 = {
    "even": ((0.35, 0, 0), ("0.15", "0", "0")),
    "odd": ((0.35, 0.087, 0.0054), ("0.15", "0.022", "0.004")),
    "pow3": ((0.1, 0.05, 0), ("0.08", "0.013", "0")),
    "prime": ((0.2, 0.05, 0.0062), ("0.125", "0.013", "0.005")),
}
# q(c, H) and q(c, T); then the printed p(c, w) for H, T, HT and HTT.
TABLE_4 = {
    "coin 1": ((0.2, 0.05), ("0.05", "0.0125", "0.005", "0.0005")),
    "coin 2": ((0.125, 0.125), ("0.031", "0.031", "0.0078", "0.0020")),
    "coin 3": ((0.1, 0.15), ("0.025", "0.037", "0.007", "0.00225")),
    "coin 4": ((0.05, 0.2), ("0.0125", "0.05", "0.005", "0.0020")),
}
CHAIN = ["lbtd++", "jdtd++", "wsctd++", "lbtd+", "jdtd+", "wsctd+", "nctd+"]


def joint_table(report: Report, title: str, learner, printed: dict, witnesses: dict) -> None:
    """Each cell is the paper's figure, then ours. Sequences are ordered, as in the paper."""
    rows = [
        (
            concept,
            *(
                f"{figure} / {learner.joint(concept, witness, ordered=learner.replacement):.3g}"
                for figure, witness in zip(figures, witnesses.values(), strict=True)
            ),
        )
        for concept, (_, figures) in printed.items()
    ]
    rows.append(("Our guess", *(learner.guess(witness) or "tie" for witness in witnesses.values())))
    report.table(title, ["Paper / ours", *witnesses], rows)


def tables_2_and_3(report: Report) -> None:
    ground = {
        concept: {3: three, 11: eleven, "others": total - three - eleven}
        for concept, ((total, three, eleven), _) in TABLES_3_AND_2.items()
    }
    learner = to.WSCLearner(ground, replacement=False)
    witnesses = {"∅": [], "{3}": [3], "{3, 11}": [3, 11]}
    joint_table(report, "Table 2, from Table 3", learner, TABLES_3_AND_2, witnesses)


def table_4(report: Report) -> None:
    ground = {coin: shares for coin, (shares, _) in TABLE_4.items()}
    learner = to.WSCLearner(ground, replacement=True, domain="HT")
    joint_table(report, "Table 4", learner, TABLE_4, {w: w for w in ("H", "T", "HT", "HTT")})
    with report.figure("coins", 2) as (left, right):
        to.plots.witnesses(learner.support, to.teach_learner(learner), ax=left)
        to.plots.posteriors(learner, "HTT", ax=right)


def figure_2(report: Report) -> None:
    """A reconstruction: one of the four classes that fit all that the text says."""
    left = {"c1": {1, 2}, "c2": {2, 3}, "c3": {1, 3}, "c4": {3, 4}}
    classes = to.ConceptClass(left), to.ConceptClass({**left, "c2": {1, 2, 3}})
    teacher = {"c1": [1], "c2": [2], "c3": [3], "c4": [4]}
    stated = {"nctd+": (1, 2), "td+": (2, NOT_GIVEN), "pbtd+": (2, NOT_GIVEN)}
    rows = [
        (
            measure,
            *(
                f"{paper} / {to.dimension(one, measure).value}"
                for paper, one in zip(pair, classes, strict=True)
            ),
        )
        for measure, pair in stated.items()
    ]
    clashes = (to.collusion_free(one, teacher).counterexample for one in classes)
    ours = [set(clash.witness) if clash else "none" for clash in clashes]
    rows.append(("Where cᵢ ↦ {i} colludes", f"none / {ours[0]}", f"{{1, 2}} / {ours[1]}"))
    report.table("Figure 2 (reconstruction)", ["Paper / ours", "Left", "Right"], rows)
    results = [to.dimension(one, "nctd+", empty_witness=False) for one in classes]
    results[0] = replace(results[0], teacher={c: tuple(w) for c, w in teacher.items()})
    with report.figure("consistency", 2) as panels:
        for ax, one, result in zip(panels, classes, results, strict=True):
            to.plots.matching(one, result, ax=ax)


def figure_1(report: Report) -> None:
    examples = {
        "{H, T} four times": (to.families.coins(4), "uniform"),
        "{1, 2, 3} seven times": (to.ConceptClass([{1, 2, 3}] * 7), "free"),
        "{H, T} three times": (to.families.coins(3), "uniform"),
        "{1, 2}, {1, 3}, {1, 2, 3}": (to.ConceptClass([{1, 2}, {1, 3}, {1, 2, 3}]), "uniform"),
    }
    rows = []
    for name, (concepts, prior) in examples.items():
        results = to.profile(concepts, CHAIN, prior=prior, empty_witness=False)
        rows.append((name, prior, *(result.value for result in results.values())))
    report.table("The chain of Figure 1", ["Class", "Prior", *CHAIN], rows)
