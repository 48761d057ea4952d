package storage

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

// s3 is an object store, in which a folder is a prefix that ends in a slash.
type s3 struct{ client *minio.Client }

const (
	s3Prefix   = "s3://"
	s3Attempts = 4
	// A stream's requests start small, for a look at a header, and grow.
	firstRange, largestRange = 16 << 10, 8 << 20
)

func newS3() (system, error) {
	endpoint := cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com")
	address, err := url.Parse(endpoint)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("AWS_ENDPOINT_URL is %q; it must be a URL such as https://host:9000", endpoint)
	}
	client, err := minio.New(address.Host, &minio.Options{
		Creds:      keys(),
		Secure:     address.Scheme == "https",
		Region:     cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
		Transport:  http.DefaultTransport,
		MaxRetries: s3Attempts,
	})
	return s3{client}, err
}

func locate(path string) (bucket, key string) {
	bucket, key, _ = strings.Cut(strings.TrimPrefix(path, s3Prefix), "/")
	return bucket, key
}

func explainS3(err error) error {
	switch response := minio.ToErrorResponse(err); response.StatusCode {
	case http.StatusNotFound:
		return fs.ErrNotExist
	case http.StatusForbidden, http.StatusUnauthorized:
		return fmt.Errorf("access denied (%s); keys come from AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or from ~/.aws/credentials", response.Code)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("the object store cannot be reached (%w); its address comes from AWS_ENDPOINT_URL", failed.Err)
	}
	return err
}

func objectEntry(bucket string, object minio.ObjectInfo) entry {
	key, folder := strings.CutSuffix(object.Key, "/")
	return entry{File: File{Path: s3Prefix + bucket + "/" + key, Size: object.Size, Version: strings.Trim(object.ETag, `"`)}, folder: folder}
}

func (s s3) stat(ctx context.Context, path string) (entry, error) {
	bucket, key := locate(path)
	if s3utils.CheckValidBucketName(bucket) != nil || strings.Contains(key, "://") {
		return entry{}, fs.ErrNotExist // it may be a list of paths
	}
	if key != "" {
		object, err := s.client.StatObject(ctx, bucket, key, minio.StatObjectOptions{})
		if err == nil {
			return objectEntry(bucket, object), nil
		}
		if err = explainS3(err); !missing(err) {
			return entry{}, err
		}
	}
	for object := range s.client.ListObjectsIter(ctx, bucket, minio.ListObjectsOptions{Prefix: join(key, ""), Recursive: true, MaxKeys: 1}) {
		return entry{File: File{Path: path}, folder: true}, explainS3(object.Err)
	}
	return entry{}, cmp.Or(ctx.Err(), fs.ErrNotExist)
}

func (s s3) children(ctx context.Context, folder string) ([]entry, error) {
	bucket, key := locate(folder)
	var entries []entry
	for object := range s.client.ListObjectsIter(ctx, bucket, minio.ListObjectsOptions{Prefix: join(key, "")}) {
		if object.Err != nil {
			return nil, explainS3(object.Err)
		}
		if object.Key != join(key, "") { // a console's marker for the folder itself
			entries = append(entries, objectEntry(bucket, object))
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.Path, b.Path) })
	return entries, ctx.Err()
}

func (s s3) open(ctx context.Context, f File) (Reader, error) {
	return &s3Reader{ctx, s.client, f}, nil
}

// An s3Reader asks for each range on condition that the object is the one listed.
type s3Reader struct {
	ctx    context.Context
	client *minio.Client
	listed File
}

func (r *s3Reader) ReadAt(p []byte, offset int64) (int, error) {
	want := p[:max(min(int64(len(p)), r.listed.Size-offset), 0)]
	if len(want) > 0 {
		if err := r.get(want, offset); err != nil {
			return 0, err
		}
	}
	if len(want) < len(p) {
		return len(want), io.EOF
	}
	return len(p), nil
}

// get retries a body that breaks off; the client retries the request itself.
func (r *s3Reader) get(p []byte, offset int64) error {
	bucket, key := locate(r.listed.Path)
	var opts minio.GetObjectOptions
	if err := errors.Join(opts.SetRange(offset, offset+int64(len(p))-1), opts.SetMatchETag(r.listed.Version)); err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		body, _, _, err := minio.Core{Client: r.client}.GetObject(r.ctx, bucket, key, opts)
		if status := minio.ToErrorResponse(err).StatusCode; status == http.StatusPreconditionFailed || status == http.StatusNotFound {
			return changed(r.listed)
		}
		if err != nil {
			return explainS3(err)
		}
		_, err = io.ReadFull(body, p)
		_ = body.Close()
		if err == nil {
			return nil
		}
		if attempt == s3Attempts || r.ctx.Err() != nil {
			return fmt.Errorf("the object store broke off %d times: %s", attempt, err.Error()) // not wrapped, lest it pass for the end
		}
		time.Sleep(time.Duration(attempt) * 100 * time.Millisecond)
	}
}

func (r *s3Reader) From(offset int64) io.Reader { return &s3Stream{reader: r, offset: offset} }

// Verify has nothing to add to the condition on each request.
func (r *s3Reader) Verify() error { return nil }

func (r *s3Reader) Close() error { return nil }

type s3Stream struct {
	reader *s3Reader
	offset int64
	buffer []byte
	ahead  bytes.Reader
}

func (s *s3Stream) Read(p []byte) (int, error) {
	if s.ahead.Len() == 0 {
		size := min(int64(max(4*len(s.buffer), firstRange)), largestRange, s.reader.listed.Size-s.offset)
		if size <= 0 {
			return 0, io.EOF
		}
		s.buffer = slices.Grow(s.buffer[:0], int(size))[:size]
		if err := s.reader.get(s.buffer, s.offset); err != nil {
			return 0, err
		}
		s.ahead.Reset(s.buffer)
		s.offset += size
	}
	return s.ahead.Read(p)
}

// write goes through a local file, from which the client can retry any part.
func (s s3) write(ctx context.Context, path string, fill func(io.Writer) error) error {
	file, err := os.CreateTemp("", "rddsh-upload-")
	if err != nil {
		return err
	}
	defer func() {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}()
	if err := fill(file); err != nil {
		return err
	}
	bucket, key := locate(path)
	if _, err = s.client.FPutObject(ctx, bucket, key, file.Name(), minio.PutObjectOptions{}); missing(explainS3(err)) {
		return fmt.Errorf("there is no bucket %q", bucket)
	}
	return explainS3(err)
}

func (s3) resolve(path string) string { return path }

func (s s3) stage(ctx context.Context, target string) (string, error) {
	bucket, key := locate(target)
	if key == "" {
		return "", errors.New("a save needs a name within the bucket, as in s3://bucket/output")
	}
	if exists, err := s.client.BucketExists(ctx, bucket); err == nil && !exists {
		return "", fmt.Errorf("there is no bucket %q", bucket)
	}
	return strings.TrimSuffix(target, base(target)) + stagingPrefix + rand.Text(), nil
}

// publish cannot be one step in an object store. The marker goes first and
// comes back last, so that it never stands over a mixture.
func (s s3) publish(ctx context.Context, staged, target string) error {
	parts, err := s.children(ctx, staged)
	if err != nil {
		return err
	}
	old, err := s.children(ctx, target)
	if err != nil {
		return err
	}
	marker := join(target, successMarker)
	if len(old) > 0 {
		if err := s.remove(ctx, marker); err != nil {
			return err
		}
	}
	fresh := map[string]bool{marker: true}
	for _, part := range parts {
		if path := join(target, base(part.Path)); path != marker {
			if err := s.copy(ctx, part.Path, path); err != nil {
				return err
			}
			fresh[path] = true
		}
	}
	for _, e := range old {
		if !fresh[e.Path] {
			if err := s.remove(ctx, e.Path); err != nil {
				return err
			}
		}
	}
	if len(parts) == 0 { // staged is one object
		return s.copy(ctx, staged, target)
	}
	return s.copy(ctx, join(staged, successMarker), marker)
}

func (s s3) copy(ctx context.Context, from, to string) error {
	var source minio.CopySrcOptions
	var target minio.CopyDestOptions
	source.Bucket, source.Object = locate(from)
	target.Bucket, target.Object = locate(to)
	object, err := s.client.StatObject(ctx, source.Bucket, source.Object, minio.StatObjectOptions{})
	const largestCopy = 5 << 30
	if err == nil && object.Size <= largestCopy {
		_, err = s.client.CopyObject(ctx, target, source)
	} else if err == nil {
		_, err = s.client.ComposeObject(ctx, target, source)
	}
	return explainS3(err)
}

func (s s3) remove(ctx context.Context, path string) error {
	bucket, key := locate(path)
	return explainS3(s.client.RemoveObject(ctx, bucket, key, minio.RemoveObjectOptions{}))
}

func (s s3) removeAll(ctx context.Context, folder string) error {
	entries, err := s.children(ctx, folder)
	for _, e := range entries {
		err = cmp.Or(err, s.remove(ctx, e.Path))
	}
	return err
}
