import numpy as np
import PIL.Image
import pytest

import fijibridge as fb
from tests.appearance import oracle

IMAGES, LANDMARKS = fb.draw_phantoms(6, 32)
OTHERS = fb.draw_phantoms(10, 32, seed=1)[0]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "training").mkdir()
    for index, image in enumerate(IMAGES):
        PIL.Image.fromarray(image).save(f"training/$x^{index}_$.png")  # names that are not to be read as mathematics
    np.save("good.npy", OTHERS)
    np.save("dark.npy", OTHERS // 2)
    rows = [f"{index},{x},{y}" for index, points in enumerate(LANDMARKS) for x, y in points]
    (tmp_path / "points.csv").write_text("\n".join(["image,x,y", *rows]))


def is_picture(path):
    with PIL.Image.open(path) as picture:
        return np.asarray(picture).std() > 10


def test_score_gives_neighbours_and_a_contact_sheet(cli, cli_json):
    result = cli_json("appearance", "score", "training", "good.npy", "--radius", 2.1, "--sheet", "sheet.png")
    expected = oracle.distances(IMAGES, OTHERS, 2.1)
    assert result["specificity"] == pytest.approx(expected.min(axis=0).mean())
    assert result["training"][2] == {
        "name": "$x^2_$.png",
        "nearest": expected[2].argmin(),
        "distance": expected[2].min(),
    }
    assert is_picture("sheet.png")
    assert (
        f"{result['generalisation']:.4g}" in cli("appearance", "score", "training", "good.npy", "--radius", 2.1).stdout
    )


def test_score_builds_a_model_from_landmarks(cli_json):
    result = cli_json(
        "appearance", "score", "training", "--landmarks", "points.csv", "--count", 20, "--no-mask", "--seed", 3
    )
    model = fb.build_model(IMAGES, LANDMARKS)
    assert result["specificity"] == pytest.approx(
        oracle.distances(model.training, list(model.sample(20, 3)), 1.5).min(axis=0).mean()
    )


def test_compare_given_models(cli_json):
    result = cli_json("appearance", "compare", "training", "dark.npy", "good.npy", "--plot", "plot.png")
    assert [(test["better"], test["significant"]) for test in result["differences"]] == [("good.npy", True)] * 2
    assert is_picture("plot.png")


def test_compare_registrations_without_landmarks(cli_json):
    models = cli_json("appearance", "compare", "training", "--count", 10)["models"]
    assert [model["name"] for model in models] == ["unregistered", "pairwise", "groupwise-mean", "groupwise-model"]


def test_validate(cli_json):
    options = "--landmarks", "points.csv", "--levels", "2,1", "--radii", 1.5, "--repeats", 1, "--count", 20
    result = cli_json("appearance", "validate", "training", *options, "--plot", "plot.png")
    assert result["levels"] == [0, 1, 2]
    assert [(curve["measure"], curve["rises"]) for curve in result["curves"]] == [
        ("specificity", True),
        ("generalisation", True),
    ]
    assert is_picture("plot.png")


@pytest.mark.parametrize(
    ("arguments", "word"),
    [(["score"], "standard error"), (["validate", "--repeats", 1], "sensitivity"), (["compare"], "spread")],
)
def test_each_command_runs_with_no_data(cli, arguments, word):
    result = cli("appearance", *arguments, "--count", 10, "--first", 4)
    assert result.exit_code == 0
    assert word in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("score training", "--landmarks"),
        ("score training missing.tif", "missing.tif"),
        ("score training good.npy dark.npy", "compare"),
        ("score training good.npy --modes 3", "--modes is for building"),
        ("score training good.npy --count 0", "count"),
        ("score training good.npy --sheet sheet.doc", ".png"),
        ("score training good.npy --sheet training/sheet.png", "is an input"),
        ("score --landmarks points.csv", "needs the images"),
        ("score training --landmarks good.npy", "UTF-8"),
        ("validate training", "landmarks"),
        ("validate --levels 1,x", "--levels"),
        ("validate --levels 0", "above 0"),
        ("validate --repeats 1001", "to 1,000,"),
        *((f"{command} --count 1000001", "to 1,000,000") for command in ("score", "validate", "compare")),
        ("compare training good.npy", "two or more"),
        ("compare training --reference 6", "0 to 5"),
        ("compare training --radius 0", "radius"),
    ],
)
def test_bad_input(cli, arguments, message):
    result = cli("appearance", *arguments.split())
    assert result.exit_code == 2
    assert message in result.stderr
