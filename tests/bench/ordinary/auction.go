// Matches bids and offers for several goods by price and then by age.
package main

import (
	"container/heap"
	"fmt"
)

var seed int32 = 11

func random(bound int) int {
	seed = seed*1103515245 + 12345
	return int((seed>>8)&0xffffff) % bound
}

type Order struct{ id, price, quantity int }

type Side struct {
	orders []*Order
	less   func(a, b *Order) bool
}

func (s *Side) Len() int           { return len(s.orders) }
func (s *Side) Less(i, j int) bool { return s.less(s.orders[i], s.orders[j]) }
func (s *Side) Swap(i, j int)      { s.orders[i], s.orders[j] = s.orders[j], s.orders[i] }
func (s *Side) Push(x any)         { s.orders = append(s.orders, x.(*Order)) }
func (s *Side) Pop() any {
	last := s.orders[len(s.orders)-1]
	s.orders = s.orders[:len(s.orders)-1]
	return last
}

type Book struct {
	bids, offers     Side
	turnover, trades int
}

func newBook() *Book {
	book := &Book{}
	book.bids.less = func(a, b *Order) bool {
		if a.price != b.price {
			return a.price > b.price
		}
		return a.id < b.id
	}
	book.offers.less = func(a, b *Order) bool {
		if a.price != b.price {
			return a.price < b.price
		}
		return a.id < b.id
	}
	return book
}

func (b *Book) settle(open map[int]*Order) {
	for b.bids.Len() > 0 && b.offers.Len() > 0 {
		bid, offer := b.bids.orders[0], b.offers.orders[0]
		if bid.price < offer.price {
			return
		}
		quantity := min(bid.quantity, offer.quantity)
		if quantity > 0 {
			b.trades++
			if bid.id < offer.id {
				b.turnover += quantity * bid.price
			} else {
				b.turnover += quantity * offer.price
			}
		}
		bid.quantity -= quantity
		offer.quantity -= quantity
		if bid.quantity == 0 {
			delete(open, heap.Pop(&b.bids).(*Order).id)
		}
		if offer.quantity == 0 {
			delete(open, heap.Pop(&b.offers).(*Order).id)
		}
	}
}

var goods = []string{"barley", "cocoa", "copper", "cotton", "linen", "rice", "tin", "wool"}

func main() {
	for day := 1; day <= 30; day++ {
		books := map[string]*Book{}
		for _, name := range goods {
			books[name] = newBook()
		}
		open := map[int]*Order{}
		for id := 1; id <= 100000; id++ {
			if random(5) == 0 {
				if cancelled, ok := open[id-random(200)]; ok {
					cancelled.quantity = 0
					delete(open, cancelled.id)
				}
				continue
			}
			book := books[goods[random(len(goods))]]
			price := 980 + random(40)
			order := &Order{id, price, 1 + random(100)}
			open[id] = order
			if random(2) == 0 {
				heap.Push(&book.bids, order)
			} else {
				heap.Push(&book.offers, order)
			}
			book.settle(open)
		}
		book := books[goods[day%len(goods)]]
		fmt.Println(len(open), book.trades, book.turnover)
	}
}
