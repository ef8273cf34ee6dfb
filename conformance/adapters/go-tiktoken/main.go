// An adapter for Go's two tiktoken ports. Its argument is the module's path after github.com/.
package main

import (
	"encoding/json"
	"os"
	"runtime/debug"
	"strings"

	pkoukk "github.com/pkoukk/tiktoken-go"
	"github.com/tiktoken-go/tokenizer"
)

type request struct {
	ID       json.Number
	Op, Path string
	Texts    []string
	Options  struct{ Encoding string }
}

type reply map[string]any

type encoder func(text string) ([]int, error)

var loaders = map[string]func(request) (encoder, error){
	"pkoukk/tiktoken-go":    loadPkoukk,
	"tiktoken-go/tokenizer": loadTokenizer,
}

// localFile gives the library's own reader the request's file, in place of a download.
type localFile string

func (path localFile) LoadTiktokenBpe(string) (map[string]int, error) {
	return pkoukk.NewDefaultBpeLoader().LoadTiktokenBpe(string(path))
}

func loadPkoukk(r request) (encoder, error) {
	pkoukk.SetBpeLoader(localFile(r.Path))
	encoding, err := pkoukk.GetEncoding(r.Options.Encoding)
	return func(text string) ([]int, error) { return encoding.EncodeOrdinary(text), nil }, err
}

func loadTokenizer(r request) (encoder, error) {
	codec, err := tokenizer.Get(tokenizer.Encoding(r.Options.Encoding))
	return func(text string) (ids []int, err error) {
		unsigned, _, err := codec.Encode(text)
		for _, id := range unsigned {
			ids = append(ids, int(id))
		}
		return ids, err
	}, err
}

var encode encoder

func answer(library string, r request) reply {
	var err error
	switch r.Op {
	case "hello":
		return reply{
			"protocol": 1, "name": library, "version": version(library),
			"formats": []string{"tiktoken"}, "features": []string{},
		}
	case "load":
		if r.Options.Encoding == "" {
			return reply{"unsupported": "only OpenAI's encodings are built in"}
		}
		if encode, err = loaders[library](r); err != nil {
			return reply{"error": err.Error()}
		}
		return reply{}
	case "encode":
		all := make([][]int, len(r.Texts))
		for i, text := range r.Texts {
			ids, err := encode(text)
			if err != nil {
				return reply{"error": err.Error()}
			}
			all[i] = append([]int{}, ids...) // A nil slice would be written as null.
		}
		return reply{"ids": all}
	}
	return reply{"error": "unknown op " + r.Op}
}

func version(library string) string {
	build, _ := debug.ReadBuildInfo()
	for _, module := range build.Deps {
		if module.Path == "github.com/"+library {
			return strings.TrimPrefix(module.Version, "v")
		}
	}
	return "unknown"
}

func main() {
	requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var r request
		if requests.Decode(&r) != nil {
			return
		}
		result := answer(os.Args[1], r)
		result["id"] = r.ID
		replies.Encode(result)
	}
}
