"""Language models, their training and the baselines that generate."""

import math
import subprocess
import sys

import pytest
import torch
import transformers

from simplifier import Simplifier
from simplifier.backends import finetuning, load_language_model
from simplifier.backends.causal import CausalModel
from simplifier.backends.finetuning import Schedule
from simplifier.backends.ngram import NgramModel
from simplifier.baselines import make_rewriter
from simplifier.config import DEFAULT_MODEL, Config
from simplifier.errors import InputError
from simplifier.home import model_folder, trained_models
from simplifier.training import train_neural, train_trigram
from tests.support.models import untrained

SENTENCES = ["She has edema of the legs.", "She has swelling of the legs.", "She has", "He had a heart attack."]
SMALL = {"n_embd": 32, "n_layer": 1, "n_head": 2}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("LAYMAKER_HOME", str(tmp_path / "home"))


def by_the_definition(name):
    network, tokenizer = (
        kind.from_pretrained(name) for kind in (transformers.AutoModelForCausalLM, transformers.AutoTokenizer)
    )
    rows = [torch.tensor([[tokenizer.bos_token_id, *tokenizer.encode(sentence)]]) for sentence in SENTENCES]
    return [-network(row, labels=row).loss.item() for row in rows]


def test_packing_is_exact_and_half_precision_is_close():
    expected, packed = by_the_definition(DEFAULT_MODEL), CausalModel(DEFAULT_MODEL, bfloat16=False)
    assert packed.packs
    assert packed.mean_log_probs(SENTENCES * 30) == pytest.approx(expected * 30, abs=1e-3)
    assert load_language_model(DEFAULT_MODEL).mean_log_probs(SENTENCES) == pytest.approx(expected, abs=0.08)


def test_gpt1_takes_no_tree_mask_and_is_scored_rightly_without(tmp_path):
    folder = untrained(tmp_path, transformers.OpenAIGPTConfig(vocab_size=50257, initializer_range=0.3, **SMALL))
    model = CausalModel(folder, bfloat16=False)
    assert not model.packs
    assert model.mean_log_probs(SENTENCES) == pytest.approx(by_the_definition(folder), abs=1e-3)


def test_a_model_with_a_short_window_is_not_packed(tmp_path):
    layers = {"num_layers": 1, "num_heads": 2, "hidden_size": 32, "attention_types": [[["local"], 1]]}
    folder = untrained(tmp_path, transformers.GPTNeoConfig(window_size=256, initializer_range=0.3, **layers))
    model = CausalModel(folder, bfloat16=False)
    others = [f"{number} legs were swollen on day {number}." for number in range(40)]
    scores = model.mean_log_probs([*others, *SENTENCES])[len(others) :]
    assert scores == pytest.approx(by_the_definition(folder), abs=1e-3)


@pytest.mark.parametrize("config", [transformers.BertConfig, transformers.RobertaConfig, transformers.DistilBertConfig])
def test_a_model_that_reads_both_ways_is_refused(tmp_path, config):
    config().save_pretrained(tmp_path)
    with pytest.raises(InputError, match="is an encoder"):
        Simplifier(model=tmp_path)


def test_an_output_does_not_depend_on_the_sentences_before_it():
    text = "There is erythema and edema."
    alone, after_others = Simplifier(alpha=0.95).simplify(text), Simplifier(alpha=0.95)
    for other in ("There is redness and edema.", "There is erythema and swelling."):
        after_others.simplify(other)
    assert after_others.simplify(text) == alone


def test_an_arpa_file_backs_off(tmp_path):
    unigrams = "-99\t<s>\t-0.5\n-1\ta\t-0.25\n-2\tb\n-3\t<unk>\n"
    arpa = f"\\data\\\nngram 1=4\nngram 2=1\n\n\\1-grams:\n{unigrams}\n\\2-grams:\n-0.1\t<s> a\n"
    (path := tmp_path / "m.arpa").write_text(arpa + "\n\\end\\\n")
    scores = load_language_model(str(path)).mean_log_probs(["A b", "zebra"])
    assert scores == pytest.approx([math.log(10) * (-0.1 - 0.25 - 2) / 2, math.log(10) * (-0.5 - 3)])
    path.write_text(arpa)
    with pytest.raises(InputError, match="not a whole ARPA file"):
        NgramModel(path)


def test_a_trained_trigram_is_a_distribution_and_steers_the_simplifier():
    train_trigram(
        "lay", ["My legs show puffiness.", "My arms show puffiness.", "No swelling today.", "My"] * 2, data=[]
    )
    model = load_language_model("lay")
    vocabulary = [gram for gram in model.log10 if " " not in gram]
    for history in (["<s>"], ["<s>", "my"], ["legs", "show"], ["<unk>", "show"], ["<unk>", "<unk>"]):
        assert sum(10 ** model.log10_prob(history, word) for word in vocabulary) == pytest.approx(1, abs=1e-4)

    simplifier = Simplifier(model="lay", alpha=1, terms=[("edema", "swelling"), ("edema", "puffiness")])
    assert simplifier.simplify("My legs show edema.").simplified == "My legs show puffiness."
    with pytest.raises(InputError, match="exists"):
        train_trigram("lay", ["Other text."], data=[])


def test_fine_tuning_learns_and_a_resumed_run_ends_with_the_same_weights(tmp_path, monkeypatch):
    base = untrained(tmp_path, transformers.GPT2Config(**SMALL))
    monkeypatch.setattr(finetuning, "CHECKPOINT_SECONDS", 0)
    steps = []

    def train(name, stop_at=None, epochs=4):
        def progress(done, total, loss):
            steps.append(done)
            if done == stop_at:
                raise KeyboardInterrupt

        train_neural(name, base, SENTENCES, None, data=[], schedule=Schedule(epochs, 2, 0.02), progress=progress)

    train("whole")
    with pytest.raises(KeyboardInterrupt):
        train("resumed", stop_at=3)
    assert trained_models() == ["whole"]
    with pytest.raises(InputError, match="half trained"):
        train("resumed", epochs=5)
    train("resumed")

    assert steps == [*range(1, 9)] * 2
    whole, resumed = (CausalModel(str(model_folder(name))) for name in ("whole", "resumed"))
    assert whole.revision == resumed.revision
    assert sum(whole.mean_log_probs(SENTENCES)) > sum(CausalModel(base).mean_log_probs(SENTENCES)) + 4


def test_an_encoder_decoder_learns_its_pairs_and_the_phrase_table_follows_it(tmp_path):
    config = transformers.T5Config(
        d_model=32, d_ff=64, d_kv=16, num_layers=1, num_heads=2, dropout_rate=0, decoder_start_token_id=0
    )
    base = untrained(tmp_path, config, "google/flan-t5-small")
    train_neural(
        "nts", base, ["Dyspnea."], ["Bad gasping."], data=[], schedule=Schedule(80, 1, 0.02), progress=lambda *_: None
    )

    too_long = "word " * 600 + "end."
    assert (
        make_rewriter(Config(method="nts", model="nts")).simplify(f" Dyspnea.\n\n{too_long}").simplified
        == f" Bad gasping.\n\n{too_long}"
    )
    with_table = make_rewriter(
        Config(method="clinical-nts", model="nts", vocabularies=[], terms=[("gasping", "breathing")])
    )
    assert with_table.simplify("Dyspnea.").simplified == "Bad breathing."
    with pytest.raises(InputError, match="needs a causal"):
        Simplifier(model="nts")


def test_an_instruction_tuned_model_follows_its_prompt():
    config = Config(method="prompt", model="google/flan-t5-small", prompt="Translate to German: {text}")
    rewriter = make_rewriter(config)
    assert "Haus" in rewriter.simplify("The house is small.").simplified
    assert rewriter.simplify("  ").simplified == "  "
    assert len(rewriter.provenance()["model_revision"]) == 40


def test_what_a_model_leaves_unfinished_is_not_kept(tmp_path):
    endless = untrained(tmp_path, transformers.GPT2Config(n_layer=1, n_head=2, n_embd=16))
    assert (
        make_rewriter(Config(method="prompt", model=endless)).simplify("She has edema.").simplified == "She has edema."
    )


@pytest.mark.parametrize(
    ("room", "parts"),
    [
        (100, ["History\n\nShe has edema. It began in May.\n\nPlan:\nGive a diuretic."]),
        (45, ["History\n\nShe has edema. It began in May.", "Plan:\nGive a diuretic."]),
        (30, ["History\n\nShe has edema.", "It began in May.", "Plan:\nGive a diuretic."]),
        (20, ["It began in May."]),
    ],
)
def test_a_prompted_model_gets_the_largest_parts_that_fit_and_no_heading_alone(room, parts, monkeypatch):
    given, text = [], "History\n\nShe has edema. It began in May.\n\nPlan:\nGive a diuretic.\n"

    class Capitals:
        def generate(self, prompt, as_chat):
            if len(prompt) <= room:
                given.append(prompt)
                return prompt.upper()

    monkeypatch.setattr("simplifier.baselines.load_generator", lambda name: Capitals())
    result = make_rewriter(Config(method="prompt", model="any", prompt="{text}")).simplify(text).simplified
    assert given == parts
    assert result.lower() == text.lower()
    assert all(part.upper() in result for part in parts)


def test_a_text_that_needs_no_model_is_simplified_without_torch():
    simplified = "simplifier.Simplifier().simplify('She has pyrexia.').simplified"
    script = f"import sys, simplifier; print({simplified}, 'torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "She has fever. False\n"
