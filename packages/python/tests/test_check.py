import copy
import html
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import rb_validate as rb
from rb_validate._engine import engine


def true_errors(u, truth):
    return np.linalg.norm(u - truth, axis=(1, 2)) / np.linalg.norm(truth, axis=(1, 2))


def without(card, *keys):
    return {key: value for key, value in card.items() if key not in keys}


def test_brackets_hold_the_true_values(darcy):
    result = rb.check(k=darcy.k, prediction=darcy.u, limit="10%")
    error = darcy.u - darcy.truth
    exact = {
        "relative_l2": true_errors(darcy.u, darcy.truth),
        "l2": np.sqrt((error**2).mean(axis=(1, 2))),
        "max": abs(error).max(axis=(1, 2)),
        "mean": darcy.truth.mean(axis=(1, 2)),
        "peak": darcy.truth.max(axis=(1, 2)),
    }
    for name, values in exact.items():
        bracket = getattr(result, name)
        assert bracket.lower.shape == bracket.upper.shape == (60,)
        assert np.all(bracket.lower <= values * (1 + 1e-6)) and np.all(values <= bracket.upper * (1 + 1e-6)), name
    assert np.all(result.relative_l2.upper <= 1.1 * result.relative_l2.lower)
    assert np.all(result.energy.lower > 0)
    assert (result.decision, result.passes, len(result)) == ("APPROVED", True, 60)


def test_only_an_approval_is_true(darcy):
    results = [rb.check(k=darcy.k, prediction=darcy.u, limit=limit) for limit in ("10%", "1%", None)]
    assert [bool(result) for result in results] == [True, False, False]
    assert [result.passes for result in results] == [True, False, True]


def test_the_card_of_files_is_the_commands(darcy, command):
    k, u = f"{darcy.path}:a", f"{darcy.path}:u_fno"
    ours = rb.check(k=k, prediction=u, limit="5%", pass_rate="50%").card
    theirs = command("check", "--k", k, "--prediction", u, "--limit", "5%", "--pass-rate", "50%")
    assert without(ours, "provenance") == without(theirs, "provenance")
    assert ours["provenance"]["inputs"] == theirs["provenance"]["inputs"]


def test_the_card_of_arrays_differs_only_in_where_they_came_from(darcy, command):
    result = rb.check(k=darcy.k, prediction=darcy.u, limit="5%")
    theirs = command("check", "--k", f"{darcy.path}:a", "--prediction", f"{darcy.path}:u_fno", "--limit", "5%")
    assert without(result.card, "provenance", "problem") == without(theirs, "provenance", "problem")
    assert without(result.card["problem"], "given") == without(theirs["problem"], "given")
    assert result.relative_l2.upper.tolist() == [query["relativeL2"]["upper"] for query in theirs["queries"]]
    assert result.status.tolist() == [query["status"] for query in theirs["queries"]]


def test_keywords_override_a_problem_file_or_a_dict(darcy, root):
    expected = rb.check(k=darcy.k, prediction=2 * darcy.u, reaction=1).l2.upper
    for problem in (root / "examples/darcy/darcy.yaml", {"k": darcy.k, "reaction": 5, "truth": None}):
        assert np.array_equal(rb.check(problem, prediction=2 * darcy.u, reaction=1).l2.upper, expected)


def test_names_of_measures_may_be_in_snake_case(darcy):
    for keywords in (
        {"limits": {"relative_l2": 0.1}},
        {"limit": {"relative_l2": 0.1}},
        {"limit": "relative_l2=10%"},
        {"limit": ["relative-l2=0.1"]},
    ):
        result = rb.check(k=darcy.k, prediction=darcy.u, measure="relative_l2", **keywords)
        assert result.card["limits"] == {"relative-l2": 0.1}


def test_worst_gives_indices_into_the_arrays(darcy):
    result = rb.check(k=darcy.k, prediction=darcy.u, tolerance=1e-6, queries=slice(20, None))
    assert result.index.tolist() == list(range(20, 60))
    assert result.worst(5).tolist() == (20 + np.argsort(-true_errors(darcy.u, darcy.truth)[20:])[:5]).tolist()
    assert sorted(result.worst(1000)) == list(range(20, 60))


@pytest.mark.parametrize("part", [slice(0, 4), slice(0, 1), 0])
def test_fields_are_shaped_like_the_prediction(darcy, part):
    k, u, truth = darcy.k[part], darcy.u[part], darcy.truth[part]
    result = rb.check(k=k, prediction=u, corrected=True, error_map=True)
    assert result.corrected.shape == result.error_map.shape == u.shape
    assert rb.Problem(k=k, prediction=u).check(corrected=True).corrected.shape == u.shape
    assert abs(result.corrected - truth).max() < abs(u - truth).max() / 5
    assert np.allclose(abs(result.error_map), abs(result.corrected - u), atol=1e-8)


def test_fields_keep_the_predictions_channel_axis(darcy):
    u = darcy.u[:4, None]
    result = rb.check(k=darcy.k[:4, None], prediction=u, corrected=True)
    assert result.corrected.shape == u.shape
    assert np.array_equal(result.corrected[:, 0], rb.check(k=darcy.k[:4], prediction=u[:, 0], corrected=True).corrected)


def test_fields_keep_several_axes_of_queries_and_flat_samples(darcy):
    k, u = darcy.k[:6], darcy.u[:6]
    plain = rb.check(k=k, prediction=u, corrected=True).corrected
    nested = u.reshape(2, 3, *u.shape[1:])
    result = rb.check(grid={"size": [1, 1]}, k=k.reshape(nested.shape), prediction=nested, corrected=True)
    assert np.array_equal(result.corrected, plain.reshape(nested.shape))
    result = rb.check(k=k, prediction={"from": u.reshape(6, -1), "shape": u.shape[1:]}, corrected=True)
    assert np.array_equal(result.corrected, plain.reshape(6, -1))


def test_what_was_not_asked_for_says_so(darcy):
    with pytest.raises(AttributeError, match=r"no 'corrected'.*relative_l2"):
        _ = rb.check(k=darcy.k, prediction=darcy.u).corrected


def test_a_prepared_problem_gives_the_same_and_is_safe_from_later_changes(darcy):
    k = darcy.k[0].copy()
    problem = rb.Problem(k=k, limit="10%")
    k[:] = 1
    for keywords in ({}, {"source": 2}, {"limit": "0.1%"}, {}):
        ours = problem.check(darcy.u[:3], **keywords)
        theirs = rb.check(k=darcy.k[0], prediction=darcy.u[:3], **{"limit": "10%", **keywords})
        assert without(ours.card, "provenance") == without(theirs.card, "provenance")


def test_paths_start_from_the_folder_of_the_call(darcy, monkeypatch, tmp_path):
    np.save("k.npy", darcy.k)
    problem, result = rb.Problem(k="k.npy"), rb.check(k=Path("k.npy"), prediction=darcy.u)
    (tmp_path / "other").mkdir()
    monkeypatch.chdir("other")
    np.save("k.npy", 2 * darcy.k)
    np.save("u.npy", darcy.u)
    assert np.array_equal(problem.check("u.npy").l2.upper, result.l2.upper)
    result.save("card.json")
    assert json.loads((tmp_path / "other/card.json").read_text()) == result.card


def test_a_late_card_is_of_the_arrays_that_were_judged(darcy):
    u = darcy.u.copy()
    result = rb.check(k=darcy.k, prediction=u)
    u[:] = 0
    expected = rb.check(k=darcy.k, prediction=darcy.u).card
    assert result.card["provenance"]["inputs"] == expected["provenance"]["inputs"]
    assert len({entry["sha256"] for entry in expected["provenance"]["inputs"]}) == 2


def test_reports(darcy):
    result = rb.check(k=darcy.k, prediction=darcy.u, limit="10%", title='<b>"Darcy"</b>')
    for name, opening in {"a.json": "{", "a.HTML": "<!doctype html", "a.md": "#", "a.xml": "<?xml"}.items():
        result.save(name)
        assert Path(name).read_text(encoding="utf8").lower().startswith(opening)
    assert "data:image/png" in result.report("html")
    assert "APPROVED" in str(result)
    assert repr(result) == "<Result: APPROVED, 60 queries>"
    assert html.unescape(result._repr_html_().split('srcdoc="')[1].split('"')[0]) == result.report("html")
    assert "exhibits" not in result.card


def test_saving_never_replaces_an_input(darcy):
    np.save("k.npy", darcy.k)
    with pytest.raises(rb.BadInput, match="input"):
        rb.check(k="k.npy", prediction=darcy.u).save("k.npy")
    assert np.array_equal(np.load("k.npy"), darcy.k)


def test_a_result_keeps_its_arrays_while_those_of_others_are_used_again():
    def checked(level):
        return rb.check(k=1, prediction=np.full((4, 64, 64), level))

    checked(0.0)
    kept = checked(0.01)
    for level in (0.02, 0.03, 0.04):
        checked(level)
    engine.stop()
    assert kept.card["queries"][3]["mean"]["predicted"] == pytest.approx(0.01)


def test_results_and_problems_can_be_copied_and_pickled(darcy):
    result = rb.Problem(k=darcy.k).check(darcy.u)
    for twin in (pickle.loads(pickle.dumps(result)), copy.deepcopy(result)):
        assert np.array_equal(twin.l2.upper, result.l2.upper)
        assert twin.card["queries"] == result.card["queries"]


def test_a_calibration_is_the_commands_and_may_be_an_object_or_a_file(darcy, command):
    calibration = rb.calibrate(k=darcy.k[:40], prediction=darcy.u[:40], truth=darcy.truth[:40], alpha=0.2)
    refs = ["--k", f"{darcy.path}:a", "--prediction", f"{darcy.path}:u_fno", "--truth", f"{darcy.path}:u_true"]
    assert calibration == command("calibrate", *refs, "--queries", "0:40", "--alpha", "0.2")
    assert "80" in repr(calibration)
    calibration.save("calibration.json")
    forms = (calibration, "calibration.json", pickle.loads(pickle.dumps(calibration)))
    for form in forms:
        calibrated = rb.check(k=darcy.k[40:], prediction=darcy.u[40:], calibration=form).calibrated
        assert np.allclose(calibrated.bound, calibration.quantile * calibrated.residual)


def test_own_residuals():
    residuals = np.linspace(1, 2, 99)
    calibration = rb.calibrate(residuals=residuals, errors=residuals * np.arange(1, 100) / 1000, alpha=0.1)
    result = rb.check(residuals=[1, 2], calibration=calibration, limit=0.2, accept_statistical=True)
    assert np.allclose(result.calibrated.bound, [0.09, 0.18])
    assert result.decision == "APPROVED"


def test_an_audit_is_the_commands(root, command):
    path = root / "examples/darcy/other-solver.npz"
    with np.load(path) as data:
        found = rb.audit(k=data["coeff"], truth=data["sol"])
    theirs = command("audit", "--k", f"{path}:coeff", "--truth", f"{path}:sol")["audit"]
    # The lines that mend a problem file name the labels' file.
    assert without(found.audit, "findings") == without(theirs, "findings")
    assert [finding.kind for finding in found.audit.findings] == [finding["kind"] for finding in theirs["findings"]]
    assert "node-arithmetic" in str(found)


def test_compare_takes_results_cards_and_files(darcy):
    before = rb.check(k=darcy.k, prediction=darcy.u)
    after = rb.check(k=darcy.k, prediction=(darcy.u + darcy.truth) / 2)
    before.save("before.json")
    for form in (before, before.card, "before.json"):
        comparison = rb.compare(form, after)
        assert (comparison.better, comparison.worse, comparison.verdict) == (60, 0, "better")
    assert rb.compare(after, before).verdict == "worse"
    with pytest.raises(rb.BadInput):
        rb.compare(before, rb.check(k=darcy.k[:5], prediction=darcy.u[:5]))


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"pas_rate": 0.5}, 'Did you mean "pass_rate"'),
        ({"boundry": {}}, 'Did you mean "boundary"'),
        ({"limit": "5%", "pass_rate": 2}, "^pass_rate must be"),
        ({"k": -np.ones((32, 32))}, r"k.*\(0, 0\)"),
        ({"k": np.ones((31, 32))}, "31"),
        ({"k": float("nan")}, "k.*NaN"),
        ({"k": np.ones((32, 32), complex)}, "k must hold real numbers"),
        ({"k": "missing.npy"}, "missing.npy"),
        ({"boundary": {"others": {"value": object()}}}, "boundary.others.value must be"),
        ({"prediction": np.ones((0, 32, 32))}, "prediction"),
        ({"k": None}, r"or k=\.\.\."),
        ({"limit": "l2=1", "limits": {"relative_l2": 2}}, r'as in limit="max=1"\.$'),
        ({"out": "-"}, "standard output"),
    ],
)
def test_bad_input_names_its_place(darcy, keywords, message):
    with pytest.raises(rb.BadInput, match=message) as caught:
        rb.check(**{"k": darcy.k, "prediction": darcy.u, **keywords})
    assert isinstance(caught.value, ValueError)
