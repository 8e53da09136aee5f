"""The layer's copy of a checked policy."""

import os
import pickle
import subprocess
import sys

import pytest

from lull import Policy
from lull.app.context import load_policy
from lull.config import checked, files, templates
from lull_tools import project
from lull_tools.deploy.layer import copy_profile, save_checked
from tests.benchmarks import workload

PROFILES = [project.SHIPPED_PROFILE, *sorted(project.ROOT.glob("examples/*/example.yaml"))]
each_profile = pytest.mark.parametrize("profile", PROFILES, ids=lambda path: path.parent.name)


def meaning(policy):
    plain = policy.profile, policy.window, policy.classes, policy.routes, policy.chain, policy.path, policy.policies_dir
    texts = {path: policy.templates.sources(path) for path in policy.templates.all_paths()}
    return *plain, policy.schedule_fingerprint, policy.providers, policy.templates.names, texts


@each_profile
def test_it_is_what_the_files_say_wherever_the_layer_is_mounted(profile, tmp_path, monkeypatch):
    copy_profile(profile, built := tmp_path / "built" / "example.yaml")
    save_checked(built)
    mounted = built.parent.rename(tmp_path / "mounted") / built.name
    expected = meaning(Policy.load(mounted))

    monkeypatch.setattr(files, "Draft", lambda _: pytest.fail("the files were read"))
    monkeypatch.setattr(templates, "_parse", lambda _: pytest.fail("a template was read"))
    assert meaning(load_policy(str(mounted))) == expected


def test_a_project_that_was_taken_out_of_a_layer_is_built_from_its_edits(tmp_path):
    copy_profile(project.SHIPPED_PROFILE, taken := tmp_path / "taken" / "example.yaml")
    save_checked(taken)
    Policy.load(taken).templates.paths("booking", 1)[0].write_text("{subject: Edited, text: Edited}")

    copy_profile(taken, built := tmp_path / "built" / "example.yaml")
    save_checked(built)
    catalog = load_policy(str(built)).templates
    assert catalog.load(catalog.paths("booking", 1)[0]).subject == "Edited"


@each_profile
def test_the_same_files_give_the_same_bytes(profile, tmp_path):
    code = "import sys, pathlib, lull_tools.deploy.layer as it; it.save_checked(pathlib.Path(sys.argv[1]))"
    for seed in "12":
        copy_profile(profile, built := tmp_path / seed / "example.yaml")
        subprocess.run([sys.executable, "-c", code, built], env=os.environ | {"PYTHONHASHSEED": seed}, check=True)
    first, second = ([it.read_bytes() for it in sorted((tmp_path / seed).rglob("*.checked"))] for seed in "12")
    assert len(first) > 1
    assert first == second


@each_profile
def test_it_holds_nothing_of_the_libraries_on_the_machine_that_built_it(profile, tmp_path):
    """Their versions may not be the layer's."""
    copy_profile(profile, built := tmp_path / "example.yaml")
    save_checked(built)
    packages = set()

    class Unpickler(pickle.Unpickler):
        persistent_load = str

        def find_class(self, module, name):
            packages.add(module.partition(".")[0])
            return super().find_class(module, name)

    for path in tmp_path.rglob(f"*{checked.SUFFIX}"):
        with path.open("rb") as file:
            Unpickler(file).load()
    assert packages - {"builtins", "datetime"} == {"lull"}


def test_a_night_runs_from_it(make_world, tmp_path):
    copy_profile(project.SHIPPED_PROFILE, built := tmp_path / "opt" / "example.yaml")
    save_checked(built)
    world = make_world(built, workload.NIGHT)
    workload.reset_password(world, *workload.enrol(world, 1))
    world.advance("1m")
    assert [send.channel for send in world.sends] == ["email"]
