package spectests

import (
	"errors"
	"fmt"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

// execute returns nil if the command passes.
func (s *script) execute(c *text.Command) error {
	switch c.Kind {
	case text.Define:
		return s.define(c.Module)
	case text.DefineAndInstantiate:
		if err := s.define(c.Module); err != nil {
			bind(s.instances, c.Module.ID, nil)
			return err
		}
		return s.instantiateAs(c.Module.ID, "")
	case text.Instantiate:
		return s.instantiateAs(c.Instance, c.Definition)
	case text.Register:
		instance, err := lookUp(s.instances, c.Instance, "instance")
		if err == nil {
			s.imports[c.Text] = instance.Exports()
		}
		return err
	case text.Invoke, text.Get:
		_, err := s.act(c.Action)
		return err
	}
	return s.assert(c)
}

func bind[T any](table map[string]*T, id string, value *T) { table[id], table[""] = value, value }

func lookUp[T any](table map[string]*T, id, what string) (*T, error) {
	switch value, known := table[id]; {
	case value != nil:
		return value, nil
	case known:
		return nil, errSkipped
	case id == "":
		return nil, fmt.Errorf("no %s comes before this command", what)
	}
	return nil, fmt.Errorf("unknown %s $%s", what, wasm.Printable(id))
}

func (s *script) define(source *text.ScriptModule) error {
	module, err := s.compile(source)
	bind(s.definitions, source.ID, module)
	return err
}

func (s *script) instantiateAs(id, definition string) error {
	var instance *jit.Instance
	module, err := lookUp(s.definitions, definition, "module")
	if err == nil {
		instance, err = s.instantiate(module)
	}
	bind(s.instances, id, instance)
	return err
}

func (s *script) compile(source *text.ScriptModule) (*jit.Module, error) {
	binary, sourceMap, err := source.Compile()
	if err != nil {
		return nil, err
	}
	module, err := jit.Compile(binary, s.CompileOptions...)
	if err == nil {
		s.opened = append(s.opened, module)
		return module, nil
	}
	switch refusal, refused := errors.AsType[*wasm.Error](err); {
	case refused && refusal.Kind == wasm.Disabled && refusal.Feature&s.predated == 0:
		return nil, errSkipped
	case refused && sourceMap != nil:
		return nil, fmt.Errorf("%v: %w", sourceMap.Position(refusal.Offset), err)
	}
	return nil, err
}

func (s *script) instantiate(module *jit.Module) (*jit.Instance, error) {
	instance, err := module.Instantiate(s.ctx, s.imports, s.InstanceOptions...)
	if err != nil {
		return nil, err
	}
	s.opened = append(s.opened, instance)
	return instance, nil
}

// act calls a function or reads a global.
func (s *script) act(action *text.Action) ([]jit.Value, error) {
	instance, err := lookUp(s.instances, action.Instance, "instance")
	if err != nil {
		return nil, err
	}
	if action.Kind == text.Invoke {
		return instance.Call(s.ctx, action.Export, arguments(action.Args)...)
	}
	global, err := instance.Global(action.Export)
	if err != nil {
		return nil, err
	}
	value, err := global.Get()
	return []jit.Value{value}, err
}
