package mcplinkprocessor

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"
)

func TestURLFaults(t *testing.T) {
	insecure := ruleURLInsecure.ID
	credentials := ruleURLCredentials.ID
	tests := []struct {
		url  string
		want []string
	}{
		{url: "https://id.test/login?code=abc&token=abc&password="},
		{url: "http://localhost:8080/"},
		{url: "http://app.localhost/"},
		{url: "http://[::1]/"},
		{url: "http://localhost.test/", want: []string{insecure}},
		{url: "file:///login.html", want: []string{insecure}},
		{url: "login", want: []string{insecure}},
		{url: "https://id.test/?apiKey=abc", want: []string{credentials}},
		{url: "https://id.test/#access_token=abc", want: []string{credentials}},
		{url: "http://ann@id.test/", want: []string{insecure, credentials}},
	}
	for _, tt := range tests {
		t.Run(tt.url, func(t *testing.T) {
			var rules []string
			for _, f := range urlFaults(tt.url) {
				rules = append(rules, f.rule.ID)
			}
			assert.Equal(t, tt.want, rules)
		})
	}
}

func TestIsSecretField(t *testing.T) {
	described := func(description string) string { return `{"type":"string","description":"` + description + `"}` }
	tests := []struct {
		name, property string
		want           bool
	}{
		{name: "password", property: `{"type":"string"}`, want: true},
		{name: "password", property: `{"type":"boolean"}`},
		{name: "token", property: `{"type":"string"}`, want: true},
		{name: "token", property: `{"type":"string","enum":["work","home"]}`},
		{name: "token", property: `{"type":"integer"}`},
		{name: "pin", property: `{"type":"integer"}`},
		{name: "value", property: `{"type":"string","title":"API key"}`, want: true},
		{name: "value", property: `{"type":"string","format":"password"}`, want: true},
		{name: "value", property: described("Your database password"), want: true},
		{name: "value", property: described("Please enter your GitHub token to go on"), want: true},
		{name: "value", property: described("Path to the private key")},
		{name: "value", property: described("Enter the token limit")},
	}
	for _, tt := range tests {
		t.Run(tt.name+" "+tt.property, func(t *testing.T) {
			assert.Equal(t, tt.want, isSecretField(tt.name, gjson.Parse(tt.property)))
		})
	}
}

func TestReadModes(t *testing.T) {
	tests := []struct {
		capabilities string
		want         modes
	}{
		{capabilities: `null`, want: modes{}},
		{capabilities: `{}`, want: modes{known: true}},
		{capabilities: `{"elicitation":{}}`, want: modes{known: true, form: true}},
		{capabilities: `{"elicitation":{"url":{}}}`, want: modes{known: true, url: true}},
		{capabilities: `{"elicitation":{"url":{},"form":{}}}`, want: modes{known: true, form: true, url: true}},
	}
	for _, tt := range tests {
		t.Run(tt.capabilities, func(t *testing.T) {
			assert.Equal(t, tt.want, readModes(gjson.Parse(tt.capabilities)))
		})
	}
}
