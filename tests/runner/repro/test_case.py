import pytest

from mockarm.problem import Problem
from mockarm.runner.repro import case
from mockarm.runner.repro.bisection import bisect
from mockarm.runner.repro.scaffold import start_case
from mockarm.runner.repro.verdict import Result, Verdict

GOOD = """\
format = 1
provider = "2.65.0"
profiles = ["slow-operations"]
[[step]]
terraform = "apply"
[[step]]
terraform = "import a.b ID"
[symptom]
finding = "hang"
[control]
args = ["-parallelism=1"]
[[variant]]
since = "4"
profiles = []
"""


def load(folder, text, encoding="utf-8"):
    (folder / "case.toml").write_bytes(text.encode(encoding))
    return case.load(str(folder))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('profiles = ["slow', 'profile = ["slow', "unknown key 'profile'. Did you mean 'profiles'?"),
        ('terraform = "import', 'terrafrom = "import', "step 2: unknown key 'terrafrom'. Did you mean 'terraform'?"),
        ("finding =", "zzz =", "symptom: unknown key 'zzz'. Choose from: output, pattern, status, finding."),
        ('"hang"', '"hung"', "Did you mean 'hang'?"),
        ('"2.65.0"', "2.65", "provider: expected text, got a number. Put it in quotes."),
        ("format = 1", "format = 1\nenv = { N = 4 }", "env: expected text, got a whole number. Put it in quotes."),
        ("format = 1", "format = 2", "reads cases that start with `format = 1`"),
        ('[control]\nargs = ["-parallelism=1"]', "", "it needs the key `control`"),
        ('args = ["-parallelism=1"]', "", "the control must change one of"),
        ('finding = "hang"', "", "the symptom needs one of"),
        ('finding = "hang"', 'pattern = "("', "pattern is not a regular expression"),
        ('"apply"', '"apply \'"', "step 1: no closing quotation"),
        ('terraform = "apply"', "", "step 1: a step needs either 'terraform' or 'run'"),
        ("[symptom]", "[symptom", "is not valid TOML"),
    ],
)
def test_a_mistake_in_a_case_file_is_named(tmp_path, old, new, message):
    with pytest.raises(Problem) as refused:
        load(tmp_path, GOOD.replace(old, new))
    assert str(refused.value).startswith(str(tmp_path / "case.toml"))
    assert message in str(refused.value)


def test_a_file_as_windows_saves_it_reads_the_same(tmp_path):
    assert load(tmp_path, GOOD.replace("\n", "\r\n"), "utf-8-sig") == load(tmp_path, GOOD)
    with pytest.raises(Problem, match="not UTF-8"):
        load(tmp_path, GOOD, "utf-16")


def test_an_unknown_case_suggests_the_nearest():
    with pytest.raises(Problem, match="Did you mean 'subnet-deadlock'"):
        case.load("subnet-deadlok")


@pytest.mark.parametrize(("version", "profiles"), [("3.117.0", ["slow-operations"]), ("4.0.0", []), ("", [])])
def test_a_variant_applies_from_its_version_on(tmp_path, version, profiles):
    assert load(tmp_path, GOOD).recipe.for_provider(version).profiles == profiles


def test_the_control_s_options_go_before_terraform_s_arguments(tmp_path):
    steps = load(tmp_path, GOOD).recipe.as_control().step
    assert [step.terraform for step in steps] == ["apply", "import -parallelism=1 a.b ID"]


def test_a_new_case_takes_the_configuration_and_leaves_state_and_secrets(tmp_path):
    names = ["main.tf", "modules/net/main.tf", "terraform.tfstate", "prod.tfvars", ".terraform/modules/far/main.tf"]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / ".terraform.lock.hcl").write_text(
        'provider "example.test/hashicorp/azurerm" {\n  version = "3.62.1"\n}'
    )
    for name in ("first", "second"):
        assert list(map(str, start_case(tmp_path, tmp_path / name, None))) == names[:2]
    assert case.load(str(tmp_path / "first")).recipe.provider == "3.62.1"
    with pytest.raises(Problem, match="exists already"):
        start_case(tmp_path, tmp_path / "first", None)


def test_a_new_case_needs_a_configuration(tmp_path):
    with pytest.raises(Problem, match=r"no \.tf file"):
        start_case(tmp_path, tmp_path / "mine", None)
    assert not (tmp_path / "mine").exists()


@pytest.mark.parametrize(
    ("verdicts", "change"),
    [
        ("RRRRRRNNNN", ("5", "6")),
        ("NRRRRRRRRR", ("0", "1")),
        ("RRRRCCNNNN", ("3", "6")),
        ("RRRR", None),
        ("CRNN", None),
    ],
)
def test_bisection_finds_the_change_and_steps_over_what_cannot_run(verdicts, change):
    meaning = {"R": Verdict.REPRODUCED, "N": Verdict.NOT_REPRODUCED, "C": Verdict.COULD_NOT_RUN}
    found = bisect(list(map(str, range(len(verdicts)))), lambda one: Result(one, meaning[verdicts[int(one)]]))
    assert (found.change and tuple(result.provider for result in found.change)) == change
    assert len(found.results) <= 7


def test_one_item_stands_for_a_list(tmp_path):
    loose = GOOD.replace('["slow-operations"]', '"slow-operations"').replace('["-parallelism=1"]', '"-parallelism=1"')
    assert load(tmp_path, loose.replace("hang", "Hang")) == load(tmp_path, GOOD)


def test_a_new_case_leaves_out_an_editor_s_lock(tmp_path):
    (tmp_path / "main.tf").touch()
    (tmp_path / ".#main.tf").symlink_to("someone@somewhere")
    assert [path.name for path in start_case(tmp_path, tmp_path / "new", None)] == ["main.tf"]
