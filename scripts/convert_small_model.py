"""Download SmolLM2-135M-Instruct and convert it for llama.cpp: python scripts/convert_small_model.py OUTPUT.gguf

llama.cpp's own converter needs PyTorch, whose installation takes longer than the tests that use this model.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILE_NAMES = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]


def read_tensors(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    """Yield the name and float32 values of each tensor in the safetensors file `path`. NumPy has no bfloat16."""
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        data = np.fromfile(file, np.uint8)
    header.pop("__metadata__", None)
    for name, entry in header.items():
        assert entry["dtype"] == "BF16", entry
        upper_bits = data[slice(*entry["data_offsets"])].view(np.uint16)
        yield name, (upper_bits.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def add_hyperparameters(writer: gguf.GGUFWriter, config: dict) -> None:
    """Add the dimensions in `config` to `writer`."""
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer: gguf.GGUFWriter, directory: Path) -> None:
    """Add the vocabulary and merges in `directory`, and a chat template with tools, to `writer`."""
    tokenizer = json.loads((directory / "tokenizer.json").read_bytes())
    vocabulary, special_tokens = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType["CONTROL" if token in special_tokens else "NORMAL"] for token in tokens])
    special_vocabulary = gguf.SpecialVocab(directory, load_merges=True)
    special_vocabulary.chat_template = Path(__file__).with_name("small_model.jinja").read_text()
    special_vocabulary.add_to_gguf(writer)


def add_tensors(writer: gguf.GGUFWriter, directory: Path, config: dict) -> None:
    """Add the weights in `directory` to `writer`, with matrices quantized to 8 bits."""
    name_map = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, values in read_tensors(directory / "model.safetensors"):
        if name.endswith(("q_proj.weight", "k_proj.weight")):  # llama.cpp interleaves the two halves of a rotary head
            values = values.reshape(-1, 2, head_size // 2, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        data_type = gguf.GGMLQuantizationType["Q8_0" if values.ndim == 2 else "F32"]
        gguf_name = name_map.get_name(name, try_suffixes=[".weight"])
        writer.add_tensor(gguf_name, gguf.quantize(values, data_type), raw_dtype=data_type)


def main() -> None:
    [output_path] = sys.argv[1:]
    directory = Path(snapshot_download(MODEL, allow_patterns=FILE_NAMES))
    config = json.loads((directory / "config.json").read_bytes())
    writer = gguf.GGUFWriter(output_path, "llama")
    add_hyperparameters(writer, config)
    add_tokenizer(writer, directory)
    add_tensors(writer, directory, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main()
