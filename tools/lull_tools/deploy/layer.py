"""Builds the layer: the locked dependencies, the `lull` package and the profile, as Lambda mounts them at /opt."""

import json
import shutil
import tempfile
from pathlib import Path

import lull
from lull.config import checked
from lull.config.vocabulary import Refused
from lull.domain.policy import Policy
from lull.providers.plugins import folder_of
from lull_tools import overlay, project
from lull_tools.authoring.templates import mjml
from lull_tools.deploy import Architecture, extras, scaffold, toolbox
from lull_tools.deploy.trim import code_in, trim
from lull_tools.local.template import Source

PROFILE = Path("profile/example.yaml")  # LULL_CONFIG in template.yaml, under /opt

# `policies` may name a folder that holds much else, such as the project's top level.
_READ_AT_RUN_TIME = ("classes.yaml", "routes.yaml", "layout.html", "templates", "page")
_CLUTTER = shutil.ignore_patterns(".*", "__pycache__")


# Lambda's Amazon Linux 2023 has glibc 2.34.
_PLATFORMS = {Architecture.ARM64: "aarch64-manylinux_2_34", Architecture.X86_64: "x86_64-manylinux_2_34"}


def build(target: Path, config: Path, architecture: Architecture = Architecture.ARM64) -> None:
    scaffold.make_empty(target)
    copy_profile(config, target / PROFILE)
    save_checked(target / PROFILE)
    python, packages, plugins = toolbox.lambda_python(), target / "python", target / PROFILE.with_name("plugins")
    source = overlay.stack_of(policy := Policy.load(config))
    own_code, pins = code_in(plugins) + functions_code(source), source.template.parent / project.REQUIREMENTS
    install = (
        *("pip", "install", "--python", python, "--python-platform", _PLATFORMS[architecture]),
        *("--only-binary", ":all:", "--no-binary", "http-ece"),  # It is pure Python, but has no wheel.
        *("--link-mode", "copy", "--target", packages),
    )
    requirements = pins.read_text("utf-8")
    if requirements == (project.ROOT / project.REQUIREMENTS).read_text("utf-8"):  # A clone's own may need any other.
        requirements = extras.needed_lines(requirements, policy, own_code)
    with tempfile.TemporaryDirectory() as folder:
        (needed := Path(folder, "requirements.txt")).write_text(requirements, "utf-8")
        toolbox.uv("Installing the layer's dependencies", *install, "--no-deps", "--requirement", needed)
    shutil.copytree(Path(lull.__file__).parent, packages / "lull", ignore=_CLUTTER)
    trim(packages, own_code, extras.needless_services(policy))
    if (theirs := plugins / "requirements.txt").exists():
        toolbox.uv("Installing plugins/requirements.txt", *install, "--requirement", theirs, "--constraint", pins)
    if source.libraries:
        toolbox.uv("Installing stack.yaml's Libraries", *install, "--constraint", pins, "--", *source.libraries)
    # /opt is read-only, so Lambda would compile at every cold start. SAM's zip resets the times that a check compares.
    toolbox.run(
        "Compiling the layer",
        *(python, "-I", "-m", "compileall", "-q", "-j0", "--invalidation-mode", "unchecked-hash"),
        *("-s", target, "-p", "/opt", target),
    )


def save_checked(profile: Path) -> None:
    """Of the layer's copy. It loads a policy of its own, since one that has been asked anything holds the answers."""
    policy = Policy.load(profile)
    policy.templates.save_checked()
    checked.save(profile, policy)


def functions_code(source: Source) -> str:
    """That of every function, since each gets the layer unless it says otherwise."""
    resources = source.document["Resources"].values()
    functions = [each.get("Properties", {}) for each in resources if each["Type"] == "AWS::Serverless::Function"]
    folders = [source.template.parent / each["CodeUri"] for each in functions if isinstance(each.get("CodeUri"), str)]
    return "\n".join(["", code_in(*folders), *(str(each.get("InlineCode", "")) for each in functions)])


def copy_profile(config: Path, target: Path) -> None:
    """Gathers the profile's files beside it, whatever they are called and wherever its paths point.

    The copy extends nothing: it holds what its bases gave it.
    """
    policy, home = Policy.load(config), target.parent
    (home / "policies").mkdir(parents=True)
    shutil.copyfile(config.parent / policy.profile.delivery_window, home / "delivery-window.yaml")
    for name in _READ_AT_RUN_TIME:
        source = policy.policies_dir / name
        if source.is_dir():
            shutil.copytree(source, home / "policies" / name, ignore=_CLUTTER, copy_function=shutil.copyfile)
        elif source.exists():
            shutil.copyfile(source, home / "policies" / name)
    mjml.compile_all(home / "policies")
    if extras.has_plugins(policy):
        shutil.copytree(folder_of(policy), home / "plugins", ignore=_CLUTTER, copy_function=shutil.copyfile)
    paths = {"delivery_window": "delivery-window.yaml", "policies": "policies"}
    target.write_text(json.dumps(policy.chain.merged() | paths, ensure_ascii=False, indent=1), "utf-8")

    copy = Policy.load(target)
    meant = (policy.profile.model_copy(update=paths), policy.window, policy.classes, policy.templates.names)
    if (copy.profile, copy.window, copy.classes, copy.templates.names) != meant:
        raise Refused(f"{config}: the layer's copy differs from it. Was it edited during the build?")
