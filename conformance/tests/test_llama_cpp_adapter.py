"""What the adapter itself adds to llama.cpp's bytes, on a stand-in whose ids are bytes."""

import sys
from unittest.mock import Mock

import pytest

from tokcert.engines.llama_cpp_adapter import LlamaCppAdapter

SPM, BPE, UGM = 1, 2, 4
CUT_SHORT = list("a€".encode()[:-1] + "é".encode())


def write(content, buffer):
    buffer.value = content
    return len(content)


@pytest.mark.parametrize(
    ("kind", "text"), [(SPM, "a\ufffd\ufffdé"), (UGM, "a\ufffd\ufffdé"), (BPE, "a\ufffdé")]
)
def test_invalid_bytes_are_written_as_the_original_writes_them(monkeypatch, kind, text):
    library = Mock(
        LLAMA_VOCAB_TYPE_SPM=SPM,
        LLAMA_VOCAB_TYPE_UGM=UGM,
        llama_vocab_type=lambda vocab: kind,
        llama_detokenize=lambda vocab, ids, count, buffer, *_: write(bytes(list(ids)), buffer),
        llama_token_to_piece=lambda vocab, id, buffer, *_: write(bytes([id]), buffer),
    )
    monkeypatch.setitem(sys.modules, "llama_cpp", library)
    adapter = LlamaCppAdapter()
    adapter.load(model="any", format="gguf", path="any.gguf", options={})
    assert adapter.decode(ids=[CUT_SHORT], skip_special_tokens=False) == [text]
    assert "".join(adapter.stream(ids=[CUT_SHORT], skip_special_tokens=False)[0]) == text
