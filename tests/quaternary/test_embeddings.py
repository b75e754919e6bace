import sys

import numpy as np
import pytest
from oligomer_data import LABELS, SETTINGS, build, configure, write_fasta

from warehouse import WarehouseError
from warehouse.quaternary import embeddings
from warehouse.quaternary.methods.embeddings import embed

ESM = SETTINGS + "esm_model = 'some/model'\n"


def test_embeddings_are_computed_once_and_reach_the_model(copied, tmp_path, monkeypatch):
    states, seen = {sequence: subunits for _, subunits, sequence in LABELS}, []

    def telling(sequences, model, *, bfloat16):
        seen.extend(sequences)
        return np.eye(5, dtype=np.float32)[[states.get(sequence, 4) for sequence in sequences]]

    monkeypatch.setattr(embeddings, "embed", telling)
    configure(copied, ESM)
    build(copied)
    query = "select min(mcc) from quaternary_summary where feature_set = 'HOM+ESM'"
    assert copied.sql(query).item() > 0.95
    path = write_fasta(tmp_path / "new.fa", [("copy", LABELS[0][2]), ("new", LABELS[0][2][::-1])])
    copied.ingest_proteins(path)
    build(copied)
    assert len(seen) == len(LABELS) + 1
    assert copied.predict(path)["subunits"].to_list() == [2, 4]


def test_missing_extra_is_named(copied, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    configure(copied, ESM)
    with pytest.raises(WarehouseError, match=r"pip install 'protein-warehouse\[esm\]'"):
        build(copied)


@pytest.mark.filterwarnings("ignore")
def test_embedding_is_the_mean_over_residues(tmp_path):
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    tokens = ["<cls>", "<pad>", "<eos>", "<unk>", *"ACDX", "<mask>"]
    (tmp_path / "vocab.txt").write_text("\n".join(tokens))
    transformers.EsmTokenizer(str(tmp_path / "vocab.txt")).save_pretrained(tmp_path)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 2}
    config = transformers.EsmConfig(
        vocab_size=9, pad_token_id=1, num_hidden_layers=1, position_embedding_type="rotary", **sizes
    )
    torch.manual_seed(0)
    network = transformers.EsmModel(config).eval()
    network.save_pretrained(tmp_path)

    found = embed(["DAJJC", "A" * 1022, "A" * 1022 + "C"], str(tmp_path), bfloat16=False)
    states = network(torch.tensor([[0, 6, 4, 7, 7, 5, 2]])).last_hidden_state
    assert found[0] == pytest.approx(states[0, 1:-1].mean(dim=0).detach().numpy(), abs=1e-5)
    assert (found[1] == found[2]).all()
    (tmp_path / "empty").mkdir()
    with pytest.raises(WarehouseError, match="cannot load"):
        embed(["A"], str(tmp_path / "empty"), bfloat16=False)
