"""ET, DEV, ω and the value of prospects, against published values and literal sums."""

import math

import numpy as np
import pytest
from scipy.special import zeta

from tests.tenure import literal
from tests.tenure.samples import EXPO_POWER, MODEL_1, TWO_CLASSES, WEIBULL, durations
from xlmodel.api.tenure import fit_tenure
from xlmodel.inputs.problems import InputError
from xlmodel.tenure.month_grid import month_grid

MIXED = TWO_CLASSES | {"acquisition_z": [0.7, 0.4], "omega": [30.0, -5.0], "retention_baseline": "log-logistic"}
MIXED |= {"retention_alpha": [4.0, 3.5]}


def test_model_1_gives_the_reference_tables():
    found = fit_tenure(**MODEL_1).to_dict()
    tenures = [found["expected_tenure"][month - 1] for month in (1, 2, 5, 12, 24)]
    assert tenures == pytest.approx([10.2954, 12.8829, 14.2077, 14.9085, 15.2073], abs=6e-5)
    assert found["expected_tenure_uncorrelated"] == pytest.approx([14.1434] * 120, abs=6e-5)
    assert [found["dev"][month - 1] for month in (1, 5, 12)] == pytest.approx([6.17714, 7.56720, 7.25064], abs=6e-6)
    assert np.argmax(found["dev"]) + 1 == 5
    assert (found["omega_range"][0]["lowest"], found["omega_range"][0]["highest"]) == pytest.approx(
        (-110.6, 126.1), abs=0.05
    )
    signed_up = 1 - np.mean(found["prospects"]["still_waiting"][20:28])
    assert signed_up == pytest.approx(0.1584, abs=5e-5)


def test_the_papers_illustration_has_its_range_of_omega_and_an_infinite_tenure():
    shapes = {"acquisition_gamma": 0.25, "acquisition_alpha": 1, "retention_gamma": 0.5, "retention_alpha": 1}
    result = fit_tenure(**MODEL_1 | shapes | {"retention_promotion": -1})
    found = result.to_dict()
    (omega,) = found["omega_range"]
    assert (omega["lowest"], omega["highest"]) == pytest.approx((-107.77, 111.64), abs=0.005)
    assert found["expected_tenure_is_infinite"] and set(found["expected_tenure"]) == {None}
    assert 0 < found["tenure_10_years"][0] < 119 and "infinite" in " ".join(result.warnings)


def test_a_negative_theta_leaves_some_who_never_sign_up_or_leave():
    found = fit_tenure(**EXPO_POWER | {"acquisition_theta": -0.1, "retention_theta": -0.05, "omega": 5}).to_dict()
    assert found["expected_tenure_is_infinite"]
    assert found["share_ever_signing_up"] == pytest.approx(0.6 * (1 - math.exp(0.12 / -0.1)))
    with pytest.raises(InputError, match="above zero"):
        fit_tenure(**EXPO_POWER | {"retention_theta": -0.05, "omega": 5}, discount_rate=0)


def test_a_very_heavy_tail_is_summed_to_infinity():
    # For large m, 1 / (1 + (γm)^α) is an alternating series in (γm)^−α, which Hurwitz's zeta function sums.
    gamma, alpha, months = 0.3, 1.02, np.arange(1, 1000)
    tail = sum((-1) ** (k + 1) * gamma ** (-k * alpha) * zeta(k * alpha, 1000) for k in range(1, 6))
    found = fit_tenure(baseline="log-logistic", retention_gamma=gamma, retention_alpha=alpha).to_dict()
    assert found["expected_tenure"][0] == pytest.approx((1 / (1 + (gamma * months) ** alpha)).sum() + tail, rel=1e-8)


def test_the_grid_sums_from_any_node():
    grid, ratio = month_grid(48), 0.995
    exact = ratio**grid.elapsed / (1 - ratio)
    assert grid.sums_from(ratio**grid.elapsed) == pytest.approx(exact, abs=1e-4 * exact[0])
    assert grid.weights @ ratio**grid.elapsed == pytest.approx(exact[0], rel=1e-8)


@pytest.mark.parametrize("truth", [WEIBULL, EXPO_POWER, MIXED], ids=["weibull", "expo-power", "two classes"])
def test_tables_and_prospects_match_literal_sums(truth):
    months, rate, cost = np.arange(1, 6000), 0.08, 0.04
    margin = np.select([months < 4, months < 13], [5.0, 4.0], 2.5)
    factor = (1 + rate) ** (-months / 12)
    classes = literal.classes_of(truth, np.arange(6001.0))
    by_class = np.array([share * z * first.mass[months] for share, z, _, first, _ in classes])
    tenure, worth = (
        sum(
            chances
            * (second.survival[months] @ weights + omega * first.phi[months] * (second.mixed_above[months] @ weights))
            for chances, (_, _, omega, first, second) in zip(by_class, classes, strict=True)
        )
        for weights in (np.ones(len(months)), factor)
    )
    signup, brought = by_class.sum(axis=0), margin * worth * factor
    waiting = np.array([literal.mixture_chance(classes, t, False, 0, False) for t in range(120)])
    open_now = waiting * (1 + rate) ** (-np.arange(120) / 12)

    result = fit_tenure(**truth, margin=5, margin_by_month="4:4, 13:2.5", discount_rate="8%", prospect_cost=cost)
    table = result.table.head(30)
    assert table["expected_tenure"].to_numpy() == pytest.approx(tenure[:30] / signup[:30], rel=1e-6)
    assert table["dev"].to_numpy() == pytest.approx(brought[:30] / signup[:30], rel=1e-7)
    assert table["class_1"].to_numpy() == pytest.approx(by_class[0, :30] / signup[:30])
    assert result.prospects["value"][:30].tolist() == pytest.approx(
        [brought[t:].sum() / open_now[t] for t in range(30)]
    )

    # Dynamic programming, from the last month back: pursue a prospect only while that is worth something.
    onward, stop = 0.0, 120
    for t in reversed(range(120)):
        onward = max(0, onward + brought[t] - cost * open_now[t])
        stop = stop if onward else t
    assert 0 < stop < 120 and result.to_dict()["stop_month"] == stop


def test_without_discounting_dev_is_margin_times_tenure():
    table = fit_tenure(**MODEL_1, margin=[2, 3], discount_rate=0).table
    assert table["dev"].tolist() == pytest.approx((table["expected_tenure"] * ([2] + [3] * 119)).tolist())


def test_scores_match_literal_sums():
    records, months = durations(MIXED, 300, watched=(6, 14)), np.arange(6000)
    scores = fit_tenure(records, **MIXED, margin=[2, 3]).scores().reset_index(drop=True)
    classes, factor = literal.classes_of(MIXED, np.arange(6001.0)), 1.15 ** (-months / 12)

    def staying(wait):
        return literal.mixture_chance(classes, wait, True, months, False)

    kinds = records.drop_duplicates(["started", "ended", "months_to_start"]).head(25)
    assert set(scores["status"][kinds.index]) == {"prospect", "active", "left"}
    for row, (wait, started, active, ended, _) in kinds.iterrows():
        if ended:
            expected = [1, 1, 0, 0, 0]
        elif started:
            ahead = staying(wait)[active:] / staying(wait)[active]
            expected = [
                1,
                1,
                ahead[1:].sum(),
                ahead[1:120].sum(),
                min(wait + 1, 3) * ahead[1:] @ factor[1 : len(ahead)],
            ]
        else:
            later = np.array([staying(t) for t in range(wait + 1, 150)]) / literal.mixture_chance(
                classes, wait, 0, 0, 0
            )
            ever, value = later[:, 0].sum(), 3 * factor[1 : len(later) + 1] @ later[:, 1:] @ factor[1:]
            expected = [ever, later[:12, 0].sum(), later[:, 1:].sum() / ever, later[:, 1:120].sum() / ever, value]
        assert scores.iloc[row, 1:].tolist() == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"omega": 130}, "from -110.59 to 126.12"),
        ({"retention_alpha": None}, "retention_alpha: This parameter is missing"),
        ({"retention_theta": 0.1}, "no such parameter"),
        ({"acquisition_z": 1.2}, "out of range"),
        ({"retention_gamma": "0,3"}, "2 values here and 1"),
        ({"baseline": None}, "without their baseline"),
        ({"retention_gamma": "fast"}, "not a number"),
    ],
)
def test_faulty_parameters_are_refused(change, said):
    with pytest.raises(InputError, match=said):
        fit_tenure(**MODEL_1 | change)
