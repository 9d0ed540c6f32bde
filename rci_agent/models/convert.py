"""Writes the embedded model, with an adapter merged in, as the GGUF file that llama.cpp reads."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401 (it teaches numpy bfloat16)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from rci_agent.models.adapters import GROUPS, LAYERS, Adapter
from rci_agent.models.smollm import END, START, WINDOW, model_file

WEIGHT_TYPE = gguf.GGMLQuantizationType.Q8_0
_CHAT_TEMPLATE = (
    "{% for m in messages %}{{ '<|im_start|>' + m.role + '\\n' + m.content + '<|im_end|>\\n' }}{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}"
)


def write_gguf(path: Path, adapter: Adapter | None) -> None:
    config = json.loads(model_file("config.json").read_bytes())
    head_size = config["hidden_size"] // config["num_attention_heads"]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(WINDOW)
    writer.add_block_count(LAYERS)
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(head_size)
    _add_tokenizer(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, LAYERS)
    for name, weights in _merged_weights(adapter):
        if name.endswith(("q_proj", "k_proj")):
            # llama.cpp rotates neighbouring rows of a head together; the original pairs its two halves.
            weights = (
                weights.reshape(-1, 2, head_size // 2, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
            )
        kind = WEIGHT_TYPE if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(f"{names[name]}.weight", gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _merged_weights(adapter: Adapter | None) -> Iterator[tuple[str, NDArray[Any]]]:
    with safe_open(model_file("model.safetensors"), "numpy") as file:

        def read(name: str) -> NDArray[np.float32]:
            return np.asarray(file.get_tensor(f"{name}.weight"), np.float32)

        for name in ("model.embed_tokens", "model.norm"):
            yield name, read(name)
        for layer in range(LAYERS):
            prefix = f"model.layers.{layer}."
            for name in ("input_layernorm", "post_attention_layernorm"):
                yield prefix + name, read(prefix + name)
            for group, members in GROUPS.items():
                change = adapter.change(layer, group) if adapter else None
                for name in members:
                    weights = read(prefix + name)
                    if change is not None:
                        weights, change = weights + change[: len(weights)], change[len(weights) :]
                    yield prefix + name, weights


def _add_tokenizer(writer: gguf.GGUFWriter) -> None:
    tokenizer = json.loads(model_file("tokenizer.json").read_bytes())
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(START)
    writer.add_eos_token_id(END)
    writer.add_add_bos_token(False)
    writer.add_chat_template(_CHAT_TEMPLATE)
