// Translate prints a job's file in another manager's format, as a Jobglot service writes it.
//
// To build it, copy this file to a new folder. There, with JOBGLOT_PROTO set to Jobglot's folder
// proto, and with protoc-gen-go and protoc-gen-go-grpc on the PATH, run:
//
//	go mod init example.com/translate
//	protoc --proto_path="$JOBGLOT_PROTO" "$JOBGLOT_PROTO"/jobglot/v1/*.proto \
//	  --go_out=paths=source_relative:. --go-grpc_out=paths=source_relative:.
//	go mod tidy
//	go build
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	jobglotv1 "example.com/translate/jobglot/v1"
)

var (
	server    = flag.String("server", "127.0.0.1:50051", "the service's address")
	target    = flag.String("to", "kubernetes", "the format to write")
	profile   = flag.String("profile", "", "the profile of the site that the job goes to")
	requestID = flag.String("request-id", "", "a name by which to find the call in the service's log")
)

func main() {
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: translate [FLAG...] FILE")
		flag.PrintDefaults()
		os.Exit(2)
	}
	response, err := translate(flag.Arg(0))
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		report(diagnosticsOf(err))
		os.Exit(1)
	}
	report(response.Diagnostics)
	for i, document := range response.Documents {
		if i > 0 {
			fmt.Println("---")
		}
		fmt.Print(document.GetContent())
	}
}

func translate(path string) (*jobglotv1.TranslateResponse, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// These two work in every release of grpc-go 1. From 1.63, prefer grpc.NewClient with
	// grpc.WithTransportCredentials.
	connection, err := grpc.Dial(*server, grpc.WithInsecure())
	if err != nil {
		return nil, err
	}
	defer connection.Close()

	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	if *requestID != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "x-request-id", *requestID)
	}
	// With no format given, the service detects it.
	source := &jobglotv1.Document{
		Name: filepath.Base(path),
		Body: &jobglotv1.Document_RawContent{RawContent: content},
	}
	return jobglotv1.NewTranslationServiceClient(connection).Translate(ctx, &jobglotv1.TranslateRequest{
		Input:   &jobglotv1.TranslateRequest_Source{Source: source},
		Target:  *target,
		Profile: *profile,
	})
}

// diagnosticsOf gives the reasons for which a job was refused. Other failures have none.
func diagnosticsOf(err error) []*jobglotv1.Diagnostic {
	for _, detail := range status.Convert(err).Details() {
		if list, ok := detail.(*jobglotv1.DiagnosticList); ok {
			return list.Diagnostics
		}
	}
	return nil
}

func report(diagnostics []*jobglotv1.Diagnostic) {
	for _, each := range diagnostics {
		fmt.Fprintf(os.Stderr, "%s %s, line %d: %s\n", each.Severity, each.Code, each.Line, each.Message)
		if each.Hint != "" {
			fmt.Fprintf(os.Stderr, "  hint: %s\n", each.Hint)
		}
	}
}
