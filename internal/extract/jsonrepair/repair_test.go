package jsonrepair

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

var repairs = map[string]string{
	`{"a":1};`:                             `{"a":1}`,
	`{"a":[1,,2,],}`:                       `{"a":[1,2]}`,
	"{\"a\":\"x\ny\"}":                     `{"a":"x\ny"}`,
	`{"a":"it\'s C:\dir \u12"}`:            `{"a":"it's C:\\dir \\u12"}`,
	`{'a':'it's "x"', b: 2}`:               `{"a":"it's \"x\"","b":2}`,
	`{"a":"5" nail", "b":"say "hi", ok"}`:  `{"a":"5\" nail","b":"say \"hi\", ok"}`,
	`{"a":Some Name, "b":, "c":undefined}`: `{"a":"Some Name","b":null,"c":null}`,
	`{"price":19,90,"b":007}`:              `{"price":"19,90","b":"007"}`,
	`{"url":https://a.example/x}`:          `{"url":"https://a.example/x"}`,
	"{\"a\":\"x\"\n\"b\":[{} {}]}":         `{"a":"x","b":[{},{}]}`,
	"{\"a\":\"x\", // why\n\"b\":1 /**/}":  `{"a":"x","b":1}`,
	`/*<![CDATA[*/{"a":1}/*]]>*/`:          `{"a":1}`,
	"//<![CDATA[\n{\"a\":1}//]]>":          `{"a":1}`,
	`<!-- note --><!-- {"a":1} -->`:        `{"a":1}`,
	`{"a":1}},{"b":2}`:                     `{"a":1},{"b":2}`,
	`{&quot;a&quot;:1}`:                    `{"a":1}`,
}

func TestRepair(t *testing.T) {
	for broken, want := range repairs {
		require.JSONEq(t, "["+want+"]", Repair(broken), broken)
	}
}

func TestCutOffTextIsNeverCompleted(t *testing.T) {
	const whole = `{"a":[{"price":"199"},{"price":199}],"b":{"c":"d"}}`
	for end := 1; end < len(whole); end++ {
		require.False(t, json.Valid([]byte(Repair(whole[:end]))), whole[:end])
	}
}

func FuzzRepairKeepsValidJSON(f *testing.F) {
	for broken, want := range repairs {
		f.Add(broken)
		f.Add(want)
	}
	f.Fuzz(func(t *testing.T, text string) {
		require.LessOrEqual(t, len(Repair(text)), 8*len(text)+2)
		var object map[string]any
		if json.Unmarshal([]byte(text), &object) == nil && object != nil {
			require.JSONEq(t, "["+text+"]", Repair(text))
		}
	})
}
