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

var formats = []string{"vocab_txt"} // or vocab_merges, sentencepiece, tokenizer_json, tiktoken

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

// ---- end of your part ----

type request struct {
	ID               json.Number
	Op, Format, Path string
	Options          map[string]any
	Texts            []string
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
		return reply{"protocol": 1, "name": name, "version": version, "formats": formats, "features": []string{}}, nil
	case "load":
		encode, err = load(r.Format, r.Path, r.Options)
		return reply{}, err
	case "encode":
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
	return nil, fmt.Errorf("unknown op %q", r.Op)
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
