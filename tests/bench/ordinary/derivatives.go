// Differentiates random formulas twice, simplifies them, and evaluates the results.
package main

import "fmt"

var seed int32 = 37

func random(bound int) int {
	seed = seed*1103515245 + 12345
	return int((seed>>8)&0xffffff) % bound
}

type Formula interface{}
type Number float64
type X struct{}
type Sum struct{ left, right Formula }
type Product struct{ left, right Formula }

func makeFormula(depth int) Formula {
	if depth == 0 || random(8) == 0 {
		if random(2) == 0 {
			return X{}
		}
		return Number(random(4))
	}
	left := makeFormula(depth - 1)
	right := makeFormula(depth - 1)
	if random(3) == 0 {
		return &Product{left, right}
	}
	return &Sum{left, right}
}

func derive(formula Formula) Formula {
	switch f := formula.(type) {
	case X:
		return Number(1)
	case *Sum:
		return &Sum{derive(f.left), derive(f.right)}
	case *Product:
		return &Sum{&Product{derive(f.left), f.right}, &Product{f.left, derive(f.right)}}
	}
	return Number(0)
}

func isNumber(formula Formula, wanted Number) bool {
	value, ok := formula.(Number)
	return ok && value == wanted
}

func simplify(formula Formula) Formula {
	switch f := formula.(type) {
	case *Sum:
		a, b := simplify(f.left), simplify(f.right)
		if isNumber(a, 0) {
			return b
		}
		if isNumber(b, 0) {
			return a
		}
		return &Sum{a, b}
	case *Product:
		a, b := simplify(f.left), simplify(f.right)
		if isNumber(a, 0) || isNumber(b, 1) {
			return a
		}
		if isNumber(b, 0) || isNumber(a, 1) {
			return b
		}
		return &Product{a, b}
	}
	return formula
}

func evaluate(formula Formula, x float64) float64 {
	switch f := formula.(type) {
	case Number:
		return float64(f)
	case *Sum:
		return evaluate(f.left, x) + evaluate(f.right, x)
	case *Product:
		return evaluate(f.left, x) * evaluate(f.right, x)
	}
	return x
}

func main() {
	for batch := 0; batch < 10; batch++ {
		steep := 0
		for i := 0; i < 2000; i++ {
			curvature := simplify(derive(simplify(derive(makeFormula(8)))))
			for step := 0; step <= 4; step++ {
				if evaluate(curvature, float64(step)/4) > 1000 {
					steep++
				}
			}
		}
		fmt.Println(steep)
	}
}
