package repl

import (
	"embed"
	"io/fs"
	"strings"
)

// A lesson file is a title and then paragraphs. One that starts with "? " asks
// for a prediction. One that starts with "> " is a cell to type, and may have
// a second line, "= TEXT": what the tests expect it to show.
//
//go:embed lessons
var lessonFiles embed.FS

type lesson struct {
	title string
	steps []step
}

type stepKind int

const (
	tell stepKind = iota
	predict
	try
)

type step struct {
	kind  stepKind
	text  string
	shows string
}

func loadLessons() ([]lesson, error) {
	names, err := fs.Glob(lessonFiles, "lessons/*.txt")
	if err != nil {
		return nil, err
	}
	lessons := make([]lesson, len(names))
	for i, name := range names {
		text, err := lessonFiles.ReadFile(name)
		if err != nil {
			return nil, err
		}
		paragraphs := strings.Split(strings.TrimSpace(string(text)), "\n\n")
		lessons[i].title = paragraphs[0]
		for _, paragraph := range paragraphs[1:] {
			lessons[i].steps = append(lessons[i].steps, parseStep(paragraph))
		}
	}
	return lessons, nil
}

func parseStep(paragraph string) step {
	if question, ok := strings.CutPrefix(paragraph, "? "); ok {
		return step{kind: predict, text: question}
	}
	if cell, ok := strings.CutPrefix(paragraph, "> "); ok {
		code, shows, _ := strings.Cut(cell, "\n= ")
		return step{try, code, strings.ReplaceAll(shows, `\n`, "\n")}
	}
	return step{kind: tell, text: paragraph}
}
