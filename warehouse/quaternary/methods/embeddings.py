"""Mean ESM-2 embeddings (Lin et al. 2023). This needs the `esm` extra."""

import functools
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np

from warehouse.basics.errors import WarehouseError
from warehouse.basics.lazy import lazily

with lazily():
    import torch
    import transformers

MAX_RESIDUES = 1022  # the longest input that ESM-2 was trained on


def embed(sequences: Sequence[str], model: str, *, bfloat16: bool) -> np.ndarray:
    """(sequences, width): the mean over each sequence's first `MAX_RESIDUES` residues.

    Sequences go through one at a time, so that none affects another's rounding.
    """
    tokenizer, network = _load(model, bfloat16)
    torch.set_num_threads(1)
    rows = []
    with torch.inference_mode():
        for sequence in sequences:
            # The tokenizer lacks J, and would fold a run of them into one token.
            tokens = tokenizer(sequence[:MAX_RESIDUES].replace("J", "X"), return_tensors="pt")
            rows.append(network(**tokens).last_hidden_state[0, 1:-1].float().mean(dim=0).numpy())
    if not np.isfinite(rows).all():
        raise WarehouseError(f"{model} gave an embedding that is not a number")
    return np.array(rows)


@functools.lru_cache(maxsize=1)
def _load(model: str, bfloat16: bool) -> tuple[Any, Any]:
    if not (find_spec("torch") and find_spec("transformers")):
        raise WarehouseError(
            f"the model {model} of quaternary.esm_model needs the esm extra: "
            "pip install 'protein-warehouse[esm]'"
        )

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        network = transformers.EsmModel.from_pretrained(
            model,
            add_pooling_layer=False,
            dtype=torch.bfloat16 if bfloat16 else torch.float32,
            use_safetensors=True,
        )
        tokenizer = transformers.EsmTokenizer.from_pretrained(model)
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise WarehouseError(f"cannot load quaternary.esm_model {model}: {cause}") from error
    return tokenizer, network.eval()
