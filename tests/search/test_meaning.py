import json

import numpy as np
from safetensors.numpy import save_file


def test_other_wording_is_found_and_nonsense_is_not(talk, model, found):
    slow = talk("The car dealership page is slow", "The photos were huge, so I shrank them.")
    mail = talk("Customers get each invoice twice", "The payment job ran two times.")
    talk("Rename the logger", "Renamed.")
    assert found("automobile pictures")[0] == slow.id
    assert found("why were clients billed double?")[0] == mail.id
    for nonsense in (
        "xyzzy plugh",
        "asdfghjkl",
        "what is the zxqv of a blorft",
        "giraffe marmalade",
        "fooBarBaz",
    ):
        assert found(nonsense) == []


def test_keywords_and_hooks_do_not_load_the_model(home, repo, talk, model):
    agent = talk("The parseHeader test is flaky")

    def loads_it(*words, **options):
        return "numpy" in home.clew(*words, cwd=repo, env={"PYTHONPROFILEIMPORTTIME": "1"}, **options).stderr

    assert loads_it("search", "why is the test unreliable?")
    assert not any(loads_it("search", query) for query in ("parseHeader", "noSuchName", "flaky test"))
    payload = {"session_id": agent.id, "transcript_path": str(agent.path), "cwd": str(repo)}
    assert not loads_it("hook", "claude", stdin=json.dumps(payload | {"hook_event_name": "SessionStart"}))


def test_only_a_small_copy_of_the_model_is_kept(fetched):
    assert sum(path.stat().st_size for path in fetched.path.rglob("*") if path.is_file()) < 15e6


def test_a_setting_names_a_model2vec_folder(home, talk, found):
    """In this model, which maps tokens to shared rows and weighs them, a teapot is a walrus."""
    names = ["[UNK]", "walrus", "teapot", "marmot", *(f"w{number}" for number in range(200))]
    tokenizer = {
        "version": "1.0",
        "pre_tokenizer": {"type": "Whitespace"},
        "added_tokens": [],
        "model": {
            "type": "WordLevel",
            "unk_token": "[UNK]",
            "vocab": {name: n for n, name in enumerate(names)},
        },
    }
    folder = home.write("own-model/tokenizer.json", json.dumps(tokenizer)).parent
    tensors = {
        "embeddings": np.random.default_rng(0).normal(size=(len(names), 100)).astype(np.float16),
        "mapping": np.array([0, 1, 1, *range(3, len(names))]),
        "weights": np.ones(len(names), np.float32),
    }
    home.write(".config/clew/config.toml", '[search]\nmodel = "~/own-model"\n')
    assert "holds no Model2Vec model" in home.clew("index").stdout
    save_file(tensors, folder / "model.safetensors")
    walrus, _ = talk("walrus"), talk("marmot")
    assert "by keyword and by meaning" in home.clew("index").stdout
    assert found("teapot") == [walrus.id]
