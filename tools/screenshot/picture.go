package main

import (
	"fmt"
	"html"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

const (
	cellWidth, cellHeight, margin = 9, 20, 16
	background, foreground        = "#14171f", "#dde2ea"
)

func ink(style uv.Style) string {
	palette := map[ansi.BasicColor]string{ansi.Red: "#f47067", ansi.Green: "#6bc46d", ansi.Magenta: "#e08af0", ansi.Cyan: "#56c2d6"}
	if colour, basic := style.Fg.(ansi.BasicColor); basic && palette[colour] != "" {
		return palette[colour]
	}
	if style.Attrs&uv.AttrFaint != 0 {
		return "#7d8694"
	}
	return foreground
}

// picture places each cell of a captured screen by itself, so that the columns line up in any font.
func picture(screen string, width int) string {
	height := strings.Count(screen, "\n") + 1
	cells := uv.NewScreenBuffer(width, height)
	uv.NewStyledString(screen).Draw(cells, cells.Bounds())
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="DejaVu Sans Mono, Menlo, monospace" font-size="15">`+
		`<rect width="%[1]d" height="%[2]d" rx="8" fill="%s"/>`, width*cellWidth+2*margin, height*cellHeight+2*margin, background)
	for y := range height {
		svg.WriteByte('\n')
		for x := range width {
			svg.WriteString(shapes(cells.CellAt(x, y), margin+x*cellWidth, margin+(y+1)*cellHeight))
		}
	}
	return svg.String() + "</svg>\n"
}

func shapes(cell *uv.Cell, left, bottom int) (svg string) {
	colour, weight := ink(cell.Style), ""
	bar := func(lift, height int) string {
		return fmt.Sprintf(`<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`, left, bottom-lift-height, cellWidth, height, colour)
	}
	if cell.Style.Attrs&uv.AttrReverse != 0 {
		svg = bar(0, cellHeight)
		colour = background
	}
	if cell.Style.Attrs&uv.AttrBold != 0 {
		weight = ` font-weight="bold"`
	}
	switch cell.Content {
	case "", " ":
		return svg
	case "█":
		return bar(2, 16)
	case "▄":
		return bar(2, 8)
	case "▁":
		return bar(2, 2)
	case "─":
		return bar(10, 1)
	}
	return svg + fmt.Sprintf(`<text x="%d" y="%d" fill="%s"%s>%s</text>`, left, bottom-5, colour, weight, html.EscapeString(cell.Content))
}
