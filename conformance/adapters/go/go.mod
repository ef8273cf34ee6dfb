module adapter

go 1.23.0

require github.com/sugarme/tokenizer v0.3.0
