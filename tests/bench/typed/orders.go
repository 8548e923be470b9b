// The tasks of orders.fw.
package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"syscall"
)

type Order struct {
	ID        int64    `json:"id"`
	Customer  string   `json:"customer"`
	Email     string   `json:"email"`
	Status    string   `json:"status"`
	Paid      bool     `json:"paid"`
	Total     float64  `json:"total"`
	Quantity  int32    `json:"quantity"`
	CreatedAt string   `json:"createdAt"`
	Tags      []string `json:"tags"`
}

type Reply struct {
	Page   int32   `json:"page"`
	Total  int32   `json:"total"`
	Next   string  `json:"next"`
	Orders []Order `json:"orders"`
}

type Row struct {
	ID                                 int64
	Customer, Email, Status, CreatedAt string
	Paid                               bool
	Total                              float64
	Quantity                           int
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func decode(input []byte) *Reply {
	reply := new(Reply)
	return must(reply, json.Unmarshal(input, reply))
}

func readRows(path string) (rows []*Row) {
	file := must(os.Open(path))
	defer file.Close()
	reader := csv.NewReader(file)
	reader.ReuseRecord = true
	must(reader.Read())
	for {
		fields, err := reader.Read()
		if err == io.EOF {
			return rows
		}
		must(fields, err)
		rows = append(rows, &Row{
			ID:        must(strconv.ParseInt(fields[0], 10, 64)),
			Customer:  fields[1],
			Email:     fields[2],
			Status:    fields[3],
			Paid:      must(strconv.ParseBool(fields[4])),
			Total:     must(strconv.ParseFloat(fields[5], 64)),
			Quantity:  must(strconv.Atoi(fields[6])),
			CreatedAt: fields[7],
		})
	}
}

func microseconds() int64 {
	var usage syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return (usage.Utime.Nano() + usage.Stime.Nano()) / 1000
}

func measure(work func() int) {
	for range must(strconv.Atoi(os.Args[3])) {
		start, checksum := microseconds(), 0
		for range must(strconv.Atoi(os.Args[4])) {
			checksum += work()
		}
		fmt.Println(microseconds()-start, checksum)
	}
}

func main() {
	switch task, path := os.Args[1], os.Args[2]; task {
	case "decode":
		input := must(os.ReadFile(path))
		measure(func() int { return len(decode(input).Orders) })
	case "encode":
		reply := decode(must(os.ReadFile(path)))
		measure(func() int { return len(must(json.Marshal(reply))) })
	case "csv":
		measure(func() int { return len(readRows(path)) })
	}
}
