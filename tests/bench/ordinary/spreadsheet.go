// Parses the formulas of a sheet, and recalculates what depends on each edit.
package main

import (
	"fmt"
	"strconv"
)

type Formula interface{}
type Number struct{ value int64 }
type Reference struct{ name string }
type Binary struct {
	operator    byte
	left, right Formula
}

var seed int32 = 11

func random(bound int) int {
	seed = seed*1103515245 + 12345
	return int((seed>>8)&0xffffff) % bound
}

type Parser struct {
	source string
	at     int
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func (p *Parser) peek() byte {
	if p.at < len(p.source) {
		return p.source[p.at]
	}
	return '$'
}

func (p *Parser) atom() Formula {
	if p.peek() == '(' {
		p.at++
		inner := p.sum()
		p.at++
		return inner
	}
	start := p.at
	for isDigit(p.peek()) || (p.peek() >= 'A' && p.peek() <= 'Z') {
		p.at++
	}
	word := p.source[start:p.at]
	if isDigit(word[0]) {
		value, _ := strconv.ParseInt(word, 10, 64)
		return &Number{value}
	}
	return &Reference{word}
}

func (p *Parser) product() Formula {
	left := p.atom()
	for p.peek() == '*' {
		p.at++
		left = &Binary{'*', left, p.atom()}
	}
	return left
}

func (p *Parser) sum() Formula {
	left := p.product()
	for p.peek() == '+' || p.peek() == '-' {
		operator := p.peek()
		p.at++
		left = &Binary{operator, left, p.product()}
	}
	return left
}

type Cell struct {
	formula Formula
	value   int64
	isStale bool
	readers []*Cell
}

type Sheet struct {
	cells     map[string]*Cell
	evaluated int
}

func (s *Sheet) watch(formula Formula, reader *Cell) {
	switch f := formula.(type) {
	case *Reference:
		cell := s.cells[f.name]
		cell.readers = append(cell.readers, reader)
	case *Binary:
		s.watch(f.left, reader)
		s.watch(f.right, reader)
	}
}

func (s *Sheet) invalidate(cell *Cell) {
	cell.isStale = true
	for _, reader := range cell.readers {
		if !reader.isStale {
			s.invalidate(reader)
		}
	}
}

func (s *Sheet) set(name, source string) {
	cell, ok := s.cells[name]
	if !ok {
		cell = &Cell{isStale: true}
		s.cells[name] = cell
	}
	parser := Parser{source: source}
	cell.formula = parser.sum()
	s.watch(cell.formula, cell)
	s.invalidate(cell)
}

func (s *Sheet) evaluate(formula Formula) int64 {
	switch f := formula.(type) {
	case *Number:
		return f.value
	case *Reference:
		return s.get(f.name)
	case *Binary:
		a, b := s.evaluate(f.left), s.evaluate(f.right)
		switch f.operator {
		case '+':
			return (a + b) % 1000003
		case '-':
			return (a - b) % 1000003
		}
		return a * b % 1000003
	}
	panic("unknown formula")
}

func (s *Sheet) get(name string) int64 {
	cell := s.cells[name]
	if cell.isStale {
		cell.value = s.evaluate(cell.formula)
		cell.isStale = false
		s.evaluated++
	}
	return cell.value
}

const columns, rows = 26, 400

func nameOf(column, row int) string { return string(rune(65+column)) + strconv.Itoa(row) }
func above(row int) string          { return nameOf(random(columns), row-1-random(min(row, 3))) }

func main() {
	sheet := &Sheet{cells: map[string]*Cell{}}
	for row := range rows {
		for column := range columns {
			source := strconv.Itoa(random(1000))
			if row > 0 {
				source = "(" + above(row) + "+" + above(row) + ")*" + source + "-" + above(row)
			}
			sheet.set(nameOf(column, row), source)
		}
	}
	var total int64
	for range 400 {
		sheet.set(nameOf(random(columns), 0), strconv.Itoa(random(1000)))
		for column := range columns {
			total += sheet.get(nameOf(column, rows-1))
		}
	}
	fmt.Println(total, sheet.evaluated)
}
