import pytest
from helpers import call, json_lines, write_text

from weftscan import UserError
from weftscan.studies.definition import find_study, load_study, shipped_studies
from weftscan.studies.trials import plan_trials
from weftscan.workspace.edits import with_changes

HEAD = "title: Passes\nmeasure: map10\n"
PLAIN = "variants: {a: {method: capsnet}}"


@pytest.fixture
def plan(tmp_path, params):
    def plan(text, base=params, flags=None):
        write_text(tmp_path / "mine.yaml", text)
        return plan_trials(load_study(tmp_path / "mine.yaml"), "mine.yaml", base, flags or {})

    return plan


def varied(changes):
    return HEAD + f"variants: {{a: {{method: capsnet, set: {{{changes}}}}}}}"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "`title` is missing"),
        (HEAD + "varaints: {a: {method: capsnet}}", "unknown key `varaints`"),
        (HEAD + "variants: {a: {method: capsnet, sett: {}}}", "unknown key `variants.a.sett`"),
        (HEAD + "variants: {}", "`variants` can't be"),
        (HEAD + "variants: {a: {method: yolo}}", "Choose from weftnet"),
        (HEAD + "variants: {a: {method: capsnet}, a: {method: wnet}}", "duplicate key"),
        (HEAD + "variants: {a: {method: capsnet, published: 90.78}}", "less than or equal to 1"),
        (HEAD + "variants: {a: {method: capsnet, published: 0.9}}", "not where they are from"),
        ("title: T\nmeasure: mAP\n" + PLAIN, "Choose from found_ap"),
        (HEAD + "seeds: [1, 1]\n" + PLAIN, "repeated seed"),
        (HEAD + "set: {train.step: 5}\n" + PLAIN, "Did you mean `train.steps`"),
        (HEAD + "set: {train.seed: 5}\n" + PLAIN, "`seeds` set train.seed"),
        (varied("capsnet.routing: 2"), "variant `a`: unknown setting `capsnet.routing`"),
        (varied("seed: 2"), "would change the split"),
        (varied("ingest: {val: 0.3}"), "would change the split"),
        (varied("train.from_champion: true"), "starts afresh"),
        (varied("evaluate.bootstrap_draws: 50"), "paired draw by draw"),
        (varied("wnet.loss: plain"), "no setting of this variant"),
        (varied("evaluate: {bootstrap_draws: 50}"), "Write SECTION.NAME"),
    ],
)
def test_a_mistake_in_the_file_is_named(plan, text, said):
    with pytest.raises(UserError, match=r"mine\.yaml") as raised:
        plan(text)
    assert said in str(raised.value)


def test_names_stay_as_they_are_written(plan):
    names = ["0.10", "007", "null", "true", "2027-01-06", "../up", "=1+1"]
    listed = "".join(f"  {name}: {{method: capsnet}}\n" for name in names)
    assert [trial.variant for trial in plan(f"{HEAD}seeds: [0]\nvariants:\n{listed}")] == names


def test_seeds_change_training_alone_and_nothing_starts_from_the_champion(plan, params):
    trials = plan(HEAD + "seeds: [4, 9]\nset: {train.from_champion: true}\n" + PLAIN)
    assert [trial.params.train.seed for trial in trials] == [4, 9]
    assert {trial.params.seed for trial in trials} == {params.seed}
    assert not any(trial.params.train.from_champion for trial in trials)


def test_a_variant_goes_over_flags_over_the_study_over_the_workspace(plan, params):
    keys = [f"capsnet.{name}" for name in ("margin", "batch_size", "epochs", "routing_passes")]
    base = with_changes(params, dict.fromkeys(keys, 5), "")
    text = f"set: {dict.fromkeys(keys[1:], 6)}\n" + varied(f"{keys[3]}: 8")
    own = plan(text, base, dict.fromkeys(keys[2:], 7))[0].params.by_method["capsnet"]
    assert (own.margin, own.batch_size, own.epochs, own.routing_passes) == (5, 6, 7, 8)


def test_trials_share_a_key_only_if_their_results_must_be_the_same(plan):
    def key(changes="", shared="", dataset="one"):
        return plan(f"set: {{{shared}}}\n" + varied(changes))[0].key(dataset)

    assert key() == key("capsnet.routing_passes: 1") == key(shared="wnet.dice: 0, grade.limit: 9")
    others = ["capsnet.routing_passes: 2", "cluster.regroup: true", "evaluate.match_iou: 0.3"]
    assert len({key(), key(dataset="other"), key(shared="seed: 1"), *map(key, others)}) == 6


def test_more_seeds_keep_the_study_s_own():
    study = load_study(find_study("capsnet")).model_copy(update={"seeds": [7, 3]})
    assert [study.with_seeds(count).seeds for count in (1, None, 4)] == [[7], [7, 3], [7, 3, 8, 9]]


@pytest.mark.parametrize("name", shipped_studies())
def test_no_two_variants_of_a_shipped_study_are_the_same(name, params):
    trials = plan_trials(load_study(find_study(name)), name, params, {})
    assert len({trial.key("") for trial in trials}) == len(trials)


def test_the_command_lists_the_shipped_studies(tmp_path):
    [listed] = json_lines(call("weftscan", "study", cwd=tmp_path))
    assert "cascade-rcnn" in [row["name"] for row in listed]
    assert "cascade-rcnn" in call("weftscan", "study", "cascade", cwd=tmp_path, status=2).stderr
    assert not any(tmp_path.iterdir())
