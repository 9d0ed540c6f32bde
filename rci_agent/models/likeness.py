"""How alike two sentences are, by all-MiniLM-L6-v2."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from rci_agent.models.hub import hub_file

MINILM = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"  # its name and revision
LONGEST_TOKENS = 64


@cache
def _load() -> tuple[Tokenizer, onnxruntime.InferenceSession]:
    tokenizer = Tokenizer.from_file(str(hub_file(*MINILM, "tokenizer.json")))
    tokenizer.enable_padding()
    tokenizer.enable_truncation(LONGEST_TOKENS)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    weights = hub_file(*MINILM, "onnx/model.onnx")
    return tokenizer, onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])


def embeddings(texts: Sequence[str]) -> NDArray[np.float32]:
    """A vector of length 1 for each text."""
    tokenizer, model = _load()
    batch = tokenizer.encode_batch([text.encode(errors="replace").decode() for text in texts])
    ids, mask = (
        np.array(rows, np.int64) for rows in ([e.ids for e in batch], [e.attention_mask for e in batch])
    )
    states = model.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0})[0]
    vectors = (states * mask[..., None]).sum(axis=1)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)


def likenesses(sentence: str, others: Sequence[str]) -> list[float]:
    """The cosine between the sentence and each of the others."""
    vectors = embeddings([sentence, *others])
    return [float(cosine) for cosine in vectors[1:] @ vectors[0]]
