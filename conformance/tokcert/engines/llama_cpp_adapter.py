"""llama.cpp, through `llama-cpp-python`. This file stands alone, so that `--python` can run it."""

from __future__ import annotations

import codecs
import ctypes
import os
from collections.abc import Callable
from typing import Any

# A failed assertion would otherwise start a debugger.
os.environ.setdefault("GGML_NO_BACKTRACE", "1")

_FEATURES = ("added_tokens", "literal_special_tokens", "bos_eos", "decode", "stream")
_ESCAPED_BYTES = dict.fromkeys(range(0xDC80, 0xDD00), "\ufffd")


class LlamaCppAdapter:
    def __init__(self) -> None:
        try:
            import llama_cpp
        except ImportError:
            raise ImportError(
                "this adapter needs llama-cpp-python. Install it, or give an interpreter that has "
                "it with --python"
            ) from None
        self.library, self.model = llama_cpp, None
        self.vocab: Any = None
        self.errors: list[str] = []
        self.on_invalid = "replace"
        # Kept, since the library holds only a pointer to it.
        self.logger = llama_cpp.llama_log_callback(self._log)
        llama_cpp.llama_log_set(self.logger, None)

    def _log(self, level: int, text: bytes, data: Any) -> None:
        if b"error" in text or b"failed" in text:
            self.errors.append(text.decode(errors="replace").strip())

    def hello(self) -> dict[str, Any]:
        return {
            "name": "llama.cpp",
            "version": f"llama-cpp-python {self.library.__version__}",
            "formats": ["gguf"],
            "features": [*_FEATURES, "stream_prompt"],
        }

    def load(self, *, model: str, format: str, path: str, options: dict[str, Any]) -> None:
        library = self.library
        if self.model:
            library.llama_model_free(self.model)
        parameters = library.llama_model_default_params()
        parameters.vocab_only = True
        self.errors.clear()
        self.model = library.llama_model_load_from_file(os.fsencode(path), parameters)
        if not self.model:
            raise ValueError(next(iter(self.errors), "llama.cpp did not load the file"))
        self.vocab = library.llama_model_get_vocab(self.model)
        # The library gives bytes, so what stands for invalid UTF-8 is this adapter's choice.
        # SentencePiece writes one U+FFFD for each byte.
        of_sentencepiece = library.LLAMA_VOCAB_TYPE_SPM, library.LLAMA_VOCAB_TYPE_UGM
        is_by_byte = library.llama_vocab_type(self.vocab) in of_sentencepiece
        self.on_invalid = "surrogateescape" if is_by_byte else "replace"

    def encode(
        self, *, texts: list[str], add_special_tokens: bool, literal_special_tokens: bool = False
    ) -> list[list[int]]:
        flags = add_special_tokens, not literal_special_tokens
        return [self._tokenize(text.encode(), *flags) for text in texts]

    def decode(self, *, ids: list[list[int]], skip_special_tokens: bool) -> list[str]:
        texts = (self._detokenize(one, not skip_special_tokens) for one in ids)
        return [text.decode(errors=self.on_invalid).translate(_ESCAPED_BYTES) for text in texts]

    def stream(
        self,
        *,
        ids: list[list[int]],
        skip_special_tokens: bool,
        prompts: list[list[int]] | None = None,
    ) -> list[list[str]]:
        special = not skip_special_tokens
        return [self._stream(one, special, has_text=bool(prompts)) for one in ids]

    def _stream(self, ids: list[int], special: bool, *, has_text: bool) -> list[str]:
        """As llama-server does: each token's bytes, held back until they are whole UTF-8."""
        decoder, chunks = codecs.getincrementaldecoder("utf-8")(self.on_invalid), []
        for id in ids:
            piece = self._piece(id, special)
            # Only the library knows whether a text's first token loses its space.
            chunks.append(decoder.decode(piece if has_text else self._detokenize([id], special)))
            has_text = has_text or bool(piece)
        chunks.append(decoder.decode(b"", final=True))
        return [chunk.translate(_ESCAPED_BYTES) for chunk in chunks]

    def _tokenize(self, text: bytes, add_special: bool, parse_special: bool) -> list[int]:
        def call(buffer: Any, size: int) -> Any:
            return self.library.llama_tokenize(
                self.vocab, text, len(text), buffer, size, add_special, parse_special
            )

        return list(_filled(call, ctypes.c_int32, len(text)))

    def _detokenize(self, ids: list[int], special: bool) -> bytes:
        tokens = (ctypes.c_int32 * len(ids))(*ids)

        def call(buffer: Any, size: int) -> Any:
            return self.library.llama_detokenize(
                self.vocab, tokens, len(ids), buffer, size, False, special
            )

        return bytes(_filled(call, ctypes.c_char, 8 * len(ids)))

    def _piece(self, id: int, special: bool) -> bytes:
        def call(buffer: Any, size: int) -> Any:
            return self.library.llama_token_to_piece(self.vocab, id, buffer, size, 0, special)

        return bytes(_filled(call, ctypes.c_char, 32))


def _filled(call: Callable[[Any, int], Any], item: Any, guess: int) -> Any:
    """Where a buffer is too small, the library gives the size that it needs, negated."""
    size = guess + 8
    buffer = (item * size)()
    count = call(buffer, size)
    return buffer[:count] if count >= 0 else _filled(call, item, -count)
