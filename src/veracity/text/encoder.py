"""A pretrained sentence encoder in ONNX form, from Hugging Face or from a folder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from veracity.claims.arrays import Array
from veracity.errors import OptionError
from veracity.extras import require
from veracity.progress import announce

_MAX_TOKENS = 128
_BATCH = 32


def embed(texts: Sequence[str], encoder: str) -> Array:
    """The mean of each text's token vectors, scaled to length 1."""
    require("encoder", "huggingface_hub", "onnxruntime", "tokenizers")
    import onnxruntime
    from tokenizers import Padding, Tokenizer, Truncation

    words, model = (
        _locate(encoder, "tokenizer.json"),
        _locate(encoder, "onnx/model.onnx", "model.onnx"),
    )
    try:
        tokenizer, session = (
            Tokenizer.from_file(words).compile(),
            onnxruntime.InferenceSession(model),
        )
    except Exception as error:  # The errors of onnxruntime have no narrower base.
        raise OptionError(
            f"the encoder {encoder} cannot be loaded: {error}. Get it again."
        ) from error
    by_length = np.argsort([len(text) for text in texts], kind="stable")  # Pads the least.
    means = []
    for start in range(0, len(texts), _BATCH):
        announce(f"encoding text {start + 1:,} of {len(texts):,}")
        batch = tokenizer.encode_batch(
            [texts[row] for row in by_length[start : start + _BATCH]],
            padding=Padding(),
            truncation=Truncation(max_length=_MAX_TOKENS),
        )
        ids = np.array([text.ids for text in batch], dtype=np.int64)
        mask = np.array([text.attention_mask for text in batch], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        tokens = session.run(None, {each.name: feed[each.name] for each in session.get_inputs()})[0]
        means.append((tokens * mask[:, :, None]).sum(axis=1))
    vectors = np.concatenate(means)[np.argsort(by_length)]
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _locate(encoder: str, *names: str) -> str:
    if Path(encoder).is_dir():
        for name in names:
            if (path := Path(encoder, name)).is_file():
                return str(path)
        raise OptionError(f"the encoder folder {encoder} has no {' or '.join(names)}.")
    from huggingface_hub import hf_hub_download

    try:
        return str(hf_hub_download(encoder, names[0]))
    except (OSError, ValueError) as error:
        raise OptionError(
            f"cannot get {names[0]} of the encoder {encoder!r}. Give a folder, or the name of an "
            "ONNX model on Hugging Face, such as Xenova/all-MiniLM-L6-v2."
        ) from error
