import json
import os
import subprocess
import sys
import zipfile

import pytest

from fijibridge.fiji import scripts

COMMANDS = ["Batch_Evaluate", "Compare_Engines", "Segmentation_Criteria", "Threshold_Sweep", "Warping_Error"]


@pytest.fixture
def folder(tmp_path):
    for part in ("jars", "plugins"):
        (tmp_path / "Fiji ü" / part).mkdir(parents=True)
    return tmp_path / "Fiji ü"


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_only_the_commands_are_in_the_menu_and_python_is_recorded(cli, cli_json, folder):
    assert "restart Fiji" in cli("install-scripts", folder).output
    assert sorted(path.stem for path in (folder / "scripts").rglob("*.*")) == COMMANDS
    assert json.loads((folder / scripts.LIBRARY / "installed.json").read_text())["python"] == sys.executable
    before, again = contents(folder), cli_json("install-scripts", folder)
    assert again["written"] == again["copies"] == [] and contents(folder) == before


def test_every_edit_is_kept_and_so_are_the_users_own_files(cli_json, folder):
    script = folder / scripts.MENU / "Warping_Error.py"
    for edit in ("first", "second"):
        cli_json("install-scripts", folder)
        script.write_text(edit)
    script.with_name("Mine.py").write_text("mine")
    (folder / scripts.LIBRARY / "tws$py.class").touch()
    cli_json("install-scripts", folder, "--uninstall")
    left = {"Warping_Error.py.edited-1": b"first", "Warping_Error.py.edited-2": b"second", "Mine.py": b"mine"}
    assert contents(folder) == {f"{scripts.MENU}/{name}": content for name, content in left.items()}


def test_an_earlier_version_is_replaced_without_copies(cli_json, folder, monkeypatch):
    with monkeypatch.context() as earlier:
        files = {f"{scripts.MENU}/Warping_Error.py": b"old", f"{scripts.LIBRARY}/gone.py": b"old"}
        earlier.setattr(scripts, "shipped_files", lambda: files)
        scripts.install(folder)
    assert cli_json("install-scripts", folder)["copies"] == []
    assert set(contents(folder)) == {*scripts.shipped_files(), f"{scripts.LIBRARY}/installed.json"}


def test_the_zip_starts_on_tws_and_installing_replaces_it(cli_json, folder, tmp_path):
    cli_json("install-scripts", "--zip", tmp_path / "commands.zip")
    with zipfile.ZipFile(tmp_path / "commands.zip") as archive:
        archive.extractall(folder)
    for name in set(COMMANDS) - {"Compare_Engines"}:
        assert 'value="TWS"' in (folder / scripts.MENU / f"{name}.py").read_text()
    assert not (folder / scripts.LIBRARY / "installed.json").exists()
    changes = cli_json("install-scripts", folder)
    assert (len(changes["written"]), changes["copies"]) == (4, [])


def test_a_folder_that_is_no_fiji_is_refused(cli, tmp_path):
    result = cli("install-scripts", tmp_path)
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, []) and "jars and plugins" in result.output


def test_a_file_in_the_way_is_refused(cli, folder):
    (folder / "scripts").touch()
    result = cli("install-scripts", folder)
    assert result.exit_code == 2 and "Cannot write" in result.output


def test_the_child_refuses_another_version_and_ends_with_its_input(tmp_path):
    (tmp_path / "job.json").write_text('{"protocol": 0}')
    program = "import sys, fijibridge.cli.job as job; job.serve(); print('matplotlib' in sys.modules)"
    line = json.dumps(os.fspath(tmp_path))
    done = subprocess.run([sys.executable, "-c", program], input=line, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["fijibridge: done", "False"]
    assert "install-scripts" in json.loads((tmp_path / "answer.json").read_text())["refusal"]
