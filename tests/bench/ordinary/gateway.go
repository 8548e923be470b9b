// Routes requests by their paths, behind a rate limit and a cache of recent replies.
package main

import (
	"fmt"
	"strconv"
	"strings"
)

var seed int32 = 67

func random(bound int) int {
	seed = seed*1103515245 + 12345
	return int((seed>>8)&0xffffff) % bound
}

type Request struct {
	client, time int
	path         string
}
type Handler func([]string) string
type Bucket struct{ tokens, filled int }

type Route struct {
	children map[string]*Route
	wildcard *Route
	handler  Handler
}

func newRoute() *Route { return &Route{children: map[string]*Route{}} }

type Entry struct {
	key, reply   string
	older, newer *Entry
}

type Cache struct {
	entries  map[string]*Entry
	ring     *Entry
	capacity int
}

func newCache(capacity int) *Cache {
	ring := &Entry{}
	ring.older, ring.newer = ring, ring
	return &Cache{map[string]*Entry{}, ring, capacity}
}

func unlink(entry *Entry) {
	entry.older.newer = entry.newer
	entry.newer.older = entry.older
}

func (c *Cache) makeNewest(entry *Entry) {
	entry.older, entry.newer = c.ring.older, c.ring
	c.ring.older.newer = entry
	c.ring.older = entry
}

func (c *Cache) get(key string) (string, bool) {
	entry, ok := c.entries[key]
	if !ok {
		return "", false
	}
	unlink(entry)
	c.makeNewest(entry)
	return entry.reply, true
}

func (c *Cache) put(key, reply string) {
	if len(c.entries) == c.capacity {
		delete(c.entries, c.ring.newer.key)
		unlink(c.ring.newer)
	}
	entry := &Entry{key: key, reply: reply}
	c.entries[key] = entry
	c.makeNewest(entry)
}

var root = newRoute()

func route(pattern string, handler Handler) {
	node := root
	for _, part := range strings.Split(pattern, "/") {
		if part == "*" {
			if node.wildcard == nil {
				node.wildcard = newRoute()
			}
			node = node.wildcard
		} else {
			if node.children[part] == nil {
				node.children[part] = newRoute()
			}
			node = node.children[part]
		}
	}
	node.handler = handler
}

func dispatch(path string) string {
	node := root
	var values []string
	for _, part := range strings.Split(path, "/") {
		if child, ok := node.children[part]; ok {
			node = child
		} else if node.wildcard != nil {
			values = append(values, part)
			node = node.wildcard
		} else {
			return "404"
		}
	}
	if node.handler == nil {
		return "404"
	}
	return node.handler(values)
}

var buckets = map[int]*Bucket{}

func isAllowed(request Request) bool {
	bucket, ok := buckets[request.client]
	if !ok {
		bucket = &Bucket{20, request.time}
		buckets[request.client] = bucket
	}
	earned := (request.time - bucket.filled) / 2000
	bucket.filled += earned * 2000
	bucket.tokens = min(20, bucket.tokens+earned)
	if bucket.tokens == 0 {
		return false
	}
	bucket.tokens--
	return true
}

func main() {
	kinds := []string{"users", "orders", "products", "invoices", "teams", "unknown"}
	for _, kind := range kinds[:5] {
		route("api/"+kind+"/*", func(values []string) string { return "200 " + kind + " number " + values[0] })
		route("api/"+kind+"/*/notes/*", func(values []string) string { return "200 note " + values[1] + " on " + values[0] })
	}

	cache := newCache(10000)
	statuses := map[string]int{}
	hits, bytes := 0, 0
	for time := 1; time <= 1500000; time++ {
		path := "api/" + kinds[random(6)] + "/" + strconv.Itoa(random(1+random(5000)))
		if random(4) == 0 {
			path += "/notes/" + strconv.Itoa(random(5))
		}
		request := Request{random(1 + random(5000)), time, path}
		reply := "429"
		if isAllowed(request) {
			var isCached bool
			if reply, isCached = cache.get(request.path); isCached {
				hits++
			} else {
				reply = dispatch(request.path)
				cache.put(request.path, reply)
			}
		}
		statuses[reply[:3]]++
		bytes += len(reply)
	}
	fmt.Println(statuses["200"], statuses["404"], statuses["429"], hits, bytes)
}
