// Prices the orders of many customers, with discounts and taxes, and prints their invoices.
package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

var seed int32 = 59

func random(bound int) int {
	seed = seed*1103515245 + 12345
	return int((seed>>8)&0xffffff) % bound
}

type Product struct {
	name, category string
	cents          int
}

type Line struct {
	product  *Product
	quantity int
}

type Order struct {
	number            int
	customer, country string
	lines             []Line
}

var categories = []string{"books", "food", "tools", "toys", "clothes"}
var countries = []string{"DE", "FR", "GB", "SE", "US"}
var taxRates = map[string]int{}
var catalogue []Product
var owed = map[string]int{}

func makeOrder(number int) Order {
	var lines []Line
	for range 1 + random(7) {
		product := &catalogue[random(2000)]
		lines = append(lines, Line{product, 1 + random(12)})
	}
	customer := random(5000)
	return Order{number, "customer " + strconv.Itoa(customer), countries[customer%5], lines}
}

func money(cents int) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }

func net(line Line) int {
	gross := line.product.cents * line.quantity
	if line.quantity >= 10 {
		return gross - gross/10
	}
	return gross
}

func invoice(order Order) string {
	slices.SortStableFunc(order.lines, func(a, b Line) int { return net(b) - net(a) })
	var page strings.Builder
	fmt.Fprintf(&page, "Invoice %d for %s\n", order.number, order.customer)
	total := 0
	for _, line := range order.lines {
		tax := net(line) * taxRates[order.country+"/"+line.product.category] / 100
		fmt.Fprintf(&page, "%-20s%4d%10s%10s\n", line.product.name, line.quantity, money(net(line)), money(tax))
		total += net(line) + tax
	}
	owed[order.customer] += total
	page.WriteString("Total " + money(total) + "\n")
	return page.String()
}

func main() {
	for _, country := range countries {
		for _, category := range categories {
			taxRates[country+"/"+category] = 5 + random(20)
		}
	}
	for i := range 2000 {
		category := categories[random(5)]
		catalogue = append(catalogue, Product{category + " item " + strconv.Itoa(i), category, 99 + random(20000)})
	}
	printed := 0
	for number := 1; number <= 400000; number++ {
		page := invoice(makeOrder(number))
		printed += len(page)
		if number == 400000 {
			fmt.Print(page)
		}
	}
	fmt.Println(printed, len(owed), slices.Max(slices.Collect(maps.Values(owed))))
}
