// Package testenv finds and starts the outside programs that tests need.
package testenv

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// Missing skips the test, or in CI fails it.
func Missing(t testing.TB, what any) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(what)
	}
	t.Skip(what)
}

// Need ends the test unless the programs are on PATH.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			Missing(t, err)
		}
	}
}

// FreePorts returns n different ports that are free on loopback.
func FreePorts(t testing.TB, n int) (ports []string) {
	t.Helper()
	for range n {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer l.Close()
		ports = append(ports, fmt.Sprint(l.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

// ObjectStore runs SeaweedFS on loopback, points the AWS variables at it, and makes the bucket "data".
func ObjectStore(t testing.TB) *minio.Client {
	t.Helper()
	Need(t, "weed")
	args := []string{"server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-dir=" + t.TempDir(), "-master.volumeSizeLimitMB=16", "-volume.max=40", "-master.telemetry=false", "-s3.port.iceberg=0"}
	flags := []string{"s3.port", "s3.port.grpc", "master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc"}
	ports := FreePorts(t, len(flags))
	for i, flag := range flags {
		args = append(args, "-"+flag+"="+ports[i])
	}
	address := "127.0.0.1:" + ports[0]
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": "http://" + address, "AWS_ENDPOINT_URL_S3": "", "AWS_REGION": "us-east-1",
		"AWS_ACCESS_KEY_ID": "tester", "AWS_SECRET_ACCESS_KEY": "only-for-tests", "AWS_SESSION_TOKEN": "",
	} {
		t.Setenv(name, value)
	}
	server := exec.CommandContext(t.Context(), "weed", args...)
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	client, err := minio.New(address, &minio.Options{Creds: credentials.NewEnvAWS(), Region: "us-east-1"})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	for client.MakeBucket(ctx, "data", minio.MakeBucketOptions{}) != nil {
		if ctx.Err() != nil {
			t.Fatal("SeaweedFS did not start")
		}
		time.Sleep(200 * time.Millisecond)
	}
	return client
}
