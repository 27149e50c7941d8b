package main

import (
	"errors"
	"strings"
	"testing"
)

func TestReportLeavesFailuresOutOfTheMean(t *testing.T) {
	took := func(rounds ...float64) (out outcome) {
		for _, ms := range rounds {
			out.record(sample{runTime: ms}, nil)
		}
		return out
	}
	r := results{
		programs: []program{{Name: "a"}, {Name: "b"}, {Name: "c"}},
		engines:  ablations(engine{name: "wrun"}, []string{"gvn"}),
		outcomes: [][]outcome{
			{took(12, 10, 11), took(20)},
			{took(10), took(80, 90)},
			{took(10), {err: errors.New("wrong output")}},
		},
	}
	var report strings.Builder
	r.print(&report)
	for _, want := range []string{
		"| Program | wrun | without gvn |",
		"| a | 10.0 | 20.0 (2.00x) |",
		"| c | 10.0 | cannot run |",
		"| **Geometric mean** | **1.00x** | **4.00x** (2 of 3) |",
		"- c on without gvn: wrong output",
	} {
		if !strings.Contains(report.String(), want) {
			t.Errorf("the report lacks %q:\n%s", want, &report)
		}
	}
}

func TestPickKeepsTheOrderAndNamesTheChoices(t *testing.T) {
	engines, err := pick(knownEngines, "v8,wrun", "engine")
	if got := strings.Join(namesOf(engines), ","); err != nil || got != "v8,wrun" {
		t.Errorf("picked %s, %v", got, err)
	}
	if _, err := pick(knownEngines, "v9", "engine"); err == nil || !strings.Contains(err.Error(), "wazero") {
		t.Errorf("an unknown engine gave %v", err)
	}
}
