// A tokcert adapter: one JSON request a line on stdin, one JSON reply a line on stdout.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
)

type encoder func(text string) ([]int, error)

// ---- YOUR TOKENIZER: change this part only ----
const name, version = "my-tokenizer", "0.1.0"

var formats = []string{"vocab_txt"} // or vocab_merges, sentencepiece, tokenizer_json, tiktoken, tekken, gguf, model_folder

// Such as "decode", "stream" or "literal_special_tokens": see docs/write-an-adapter.md.
var features = []string{}

// load returns a function from a text to its ids, with no [CLS], <s> or the like added.
// Wrap errors.ErrUnsupported for a model or an option that your library does not offer.
// This stand-in looks up whole words, so it runs, and fails.
func load(format, path string, options map[string]any) (encoder, error) {
	if !options["basic_tokenization"].(bool) {
		return nil, fmt.Errorf("basic_tokenization cannot be turned off: %w", errors.ErrUnsupported)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	vocabulary := map[string]int{}
	for id, token := range strings.Split(string(content), "\n") {
		vocabulary[token] = id
	}
	return func(text string) (ids []int, err error) {
		for _, word := range strings.FieldsFunc(text, func(r rune) bool { return r == ' ' }) {
			id, known := vocabulary[word]
			if !known {
				id = vocabulary[options["unk_token"].(string)]
			}
			ids = append(ids, id)
		}
		return ids, nil
	}, nil
}

// answerFeature answers a request that only a declared feature brings: `decode`, `stream`,
// or an `encode` with a flag, pairs or `want`.
// Return the reply's keys, as spec/protocol.md has them.
func answerFeature(r request) (reply, error) {
	return nil, fmt.Errorf("%s is not written yet", r.Op)
}

// ---- end of your part ----

type request struct {
	ID                   json.Number
	Op, Format, Path     string
	Options              map[string]any
	Texts, Pairs, Want   []string
	IDs, Prompts         [][]int
	AddSpecialTokens     bool `json:"add_special_tokens"`
	SkipSpecialTokens    bool `json:"skip_special_tokens"`
	LiteralSpecialTokens bool `json:"literal_special_tokens"`
}

type reply map[string]any

var encode encoder

func answer(r request) (result reply, err error) {
	defer func() {
		if problem := recover(); problem != nil {
			err = fmt.Errorf("panic: %v", problem)
		}
	}()
	switch r.Op {
	case "hello":
		return reply{"protocol": 1, "name": name, "version": version, "formats": formats, "features": features}, nil
	case "load":
		encode, err = load(r.Format, r.Path, r.Options)
		return reply{}, err
	case "encode":
		if r.AddSpecialTokens || r.LiteralSpecialTokens || r.Pairs != nil || r.Want != nil {
			return answerFeature(r)
		}
		all := make([][]int, len(r.Texts))
		for i, text := range r.Texts {
			ids, err := encode(text)
			if err != nil {
				return nil, err
			}
			all[i] = append([]int{}, ids...) // A nil slice would be written as null.
		}
		return reply{"ids": all}, nil
	}
	return answerFeature(r)
}

func main() {
	// Not a bufio.Scanner, which stops at a line of 64 KB.
	requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	os.Stdout = os.Stderr // What the library prints goes to the log.
	for {
		var r request
		if err := requests.Decode(&r); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		result, err := answer(r)
		if errors.Is(err, errors.ErrUnsupported) {
			result = reply{"unsupported": err.Error()}
		} else if err != nil {
			result = reply{"error": err.Error()}
		}
		result["id"] = r.ID
		if err := replies.Encode(result); err != nil {
			log.Fatal(err)
		}
	}
}
