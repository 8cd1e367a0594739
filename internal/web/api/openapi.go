package api

import (
	"encoding/json"
	"path"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
)

type object = map[string]any

// describe returns the OpenAPI description. The items' schemas come from their types.
func describe() (object, error) {
	options := &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[json.RawMessage](): {Type: "object"}}}
	problemSchema, err := jsonschema.For[problem](options)
	if err != nil {
		return nil, err
	}
	failure := func(about string) object {
		return object{"description": about, "content": object{"application/problem+json": object{"schema": problemSchema}}}
	}
	paths := object{}
	for _, l := range listings {
		item, err := jsonschema.ForType(l.item, options)
		if err != nil {
			return nil, err
		}
		parameters := []object{{"name": "If-None-Match", "in": "header", "schema": text}}
		for _, p := range l.parameters {
			parameters = append(parameters, object{"name": p.name, "in": "query", "description": p.about, "schema": p.schema})
		}
		page := &jsonschema.Schema{Type: "object", Required: []string{"items", "next"}, Properties: map[string]*jsonschema.Schema{
			"items": {Type: "array", Items: item},
			"next":  {Types: []string{"string", "null"}, Description: "The path and query of the next page, or null on the last."},
		}}
		paths[l.path] = object{"get": object{"operationId": path.Base(l.path), "summary": l.summary, "parameters": parameters, "responses": object{
			"200":     object{"description": "A page.", "headers": object{"ETag": object{"schema": text}}, "content": object{"application/json": object{"schema": page}}},
			"304":     object{"description": "The page still has the ETag in If-None-Match."},
			"400":     failure("A parameter is unknown or wrong."),
			"401":     failure("The token is missing or wrong."),
			"default": failure("410: the cursor has fallen behind the feed's retention. 503: the store did not answer."),
		}}}
	}
	return object{
		"openapi": "3.1.0", "info": object{"title": "Galateo", "version": "1"}, "paths": paths,
		"security":   []object{{"token": []string{}}},
		"components": object{"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}}},
	}, nil
}
