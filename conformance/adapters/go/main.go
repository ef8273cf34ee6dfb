// An adapter for github.com/sugarme/tokenizer.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"runtime/debug"
	"strings"

	"github.com/sugarme/tokenizer"
	"github.com/sugarme/tokenizer/pretrained"
)

const library = "github.com/sugarme/tokenizer"

type request struct {
	ID               json.Number
	Op, Path         string
	Texts            []string
	AddSpecialTokens bool `json:"add_special_tokens"`
}

type reply map[string]any

var loaded *tokenizer.Tokenizer

// How the library says that it lacks a component, or a piece of regular expression syntax.
var notOffered = regexp.MustCompile("Could not create|NotImplementedError|unsupported Perl syntax")

func failure(r request, problem any) reply {
	message := fmt.Sprint(problem)
	if r.Op == "load" && notOffered.MatchString(message) {
		return reply{"unsupported": message}
	}
	return reply{"error": message}
}

func answer(r request) (result reply) {
	defer func() {
		if problem := recover(); problem != nil {
			result = failure(r, problem)
		}
	}()
	var err error
	switch r.Op {
	case "hello":
		return reply{
			"protocol": 1, "name": "sugarme/tokenizer", "version": version(),
			"formats":  []string{"tokenizer_json"},
			"features": []string{"added_tokens", "special_tokens"},
		}
	case "load":
		if loaded, err = pretrained.FromFile(r.Path); err != nil {
			return failure(r, err)
		}
		return reply{}
	case "encode":
		ids := make([][]int, len(r.Texts))
		for i, text := range r.Texts {
			encoding, err := loaded.EncodeSingle(text, r.AddSpecialTokens)
			if err != nil {
				return failure(r, err)
			}
			ids[i] = append([]int{}, encoding.Ids...) // A nil slice would be written as null.
		}
		return reply{"ids": ids}
	}
	return reply{"error": "unknown op " + r.Op}
}

func version() string {
	build, _ := debug.ReadBuildInfo()
	for _, module := range build.Deps {
		if module.Path == library {
			return strings.TrimPrefix(module.Version, "v")
		}
	}
	return "unknown"
}

func main() {
	requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	os.Stdout = os.Stderr // The library prints.
	for {
		var r request
		if requests.Decode(&r) != nil {
			return
		}
		result := answer(r)
		result["id"] = r.ID
		replies.Encode(result)
	}
}
