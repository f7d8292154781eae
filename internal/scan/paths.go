package scan

import (
	"path"
	"strings"

	"github.com/preflight/preflight/internal/lex"
)

// The reasons for which a file is left out.
const (
	vendored  = "vendored"
	generated = "generated"
	lockFile  = "lock file"
	dataFile  = "data"
)

// Only names that a tool or a firm convention reserves are listed. A folder
// named build, dist, gen or external is too often a project's own code.
const (
	vendorFolders = "node_modules bower_components jspm_packages third_party third-party thirdparty 3rdparty " +
		"site-packages .venv"
	vendorPaths = "/.yarn/releases/ /.yarn/plugins/ /.yarn/sdks/ /Carthage/Checkouts/ /Godeps/_workspace/ /.mvn/wrapper/"
	vendorFiles = "gradlew gradlew.bat mvnw mvnw.cmd"

	// Below these, a folder named vendor is about the business's suppliers.
	applicationFolders = "app apps src components pages views controllers models routes features modules internal pkg cmd"
	// Directly below these it holds other people's code again.
	assetFolders = "assets static public js javascripts css stylesheets"

	generatedFolders  = "__generated__ __snapshots__"
	generatedFiles    = ".pnp.cjs .pnp.js .pnp.loader.mjs"
	generatedSuffixes = ".min.js .min.mjs .min.css .js.map .mjs.map .cjs.map .css.map .ts.map " +
		".pb.go .pb.gw.go .pb.cc .pb.h .pb.swift .pb.dart _pb2.py _pb2.pyi _pb2_grpc.py " +
		".designer.cs .g.cs .g.dart .freezed.dart"

	// These formats have neither code nor a comment in which to waive a chance match.
	dataSuffixes = ".csv .tsv .psv .jsonl .ndjson .geojson .topojson .har .log .arff .fasta .fastq .vcf .ics .eml " +
		".pem .crt .b64 .gltf .stl .ply"

	lockFiles = "package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock " +
		"go.sum go.work.sum gopkg.lock glide.lock cargo.lock gemfile.lock gems.locked composer.lock " +
		"poetry.lock pipfile.lock pdm.lock uv.lock pixi.lock pylock.toml conda-lock.yml mix.lock rebar.lock " +
		"podfile.lock package.resolved cartfile.resolved pubspec.lock packages.lock.json paket.lock " +
		"gradle.lockfile flake.lock chart.lock conan.lock renv.lock module.bazel.lock .terraform.lock.hcl"
)

// LeftOutByPath says why a file's name alone keeps it from being scanned:
// "vendored", "generated", "lock file" or "data". It returns "" for any other file.
func LeftOutByPath(file string) (reason string) {
	dir, name := path.Split(file)
	name = strings.ToLower(name)
	switch {
	case isVendorFolder(dir) || lex.Listed(name, vendorFiles):
		return vendored
	case lex.Listed(name, lockFiles):
		return lockFile
	case lex.Listed(name, generatedFiles), lex.HasListedSuffix(name, generatedSuffixes),
		hasListedFolder(dir, generatedFolders):
		return generated
	case lex.HasListedSuffix(name, dataSuffixes):
		return dataFile
	}
	return ""
}

// IsVendored reports whether a file lies in a folder of other people's code.
func IsVendored(file string) bool {
	dir, _ := path.Split(file)
	return isVendorFolder(dir)
}

func isVendorFolder(dir string) bool {
	for p := range strings.SplitSeq(vendorPaths, " ") {
		if strings.Contains("/"+dir, p) {
			return true
		}
	}
	inApplication, parent := false, ""
	for folder := range strings.SplitSeq(dir, "/") {
		if folder == "vendor" && (!inApplication || lex.Listed(parent, assetFolders)) {
			return true
		}
		if folder == "Pods" && lex.Listed(parent+"/", "/ ios/ macos/") {
			return true
		}
		parent = strings.ToLower(folder)
		inApplication = inApplication || lex.Listed(parent, applicationFolders)
	}
	return hasListedFolder(dir, vendorFolders)
}

const (
	testFolders = "test tests __tests__ __mocks__ __fixtures__ testdata e2e cypress androidtest testfixtures " +
		"commontest jvmtest integrationtest"
	testFiles = "conftest.py tests.py test.js test.ts tests.rs"
	// These end a file's name without its extension, or a folder's name.
	testStems      = "_test _tests _unittest .test .tests .spec .e2e-spec .cy"
	testProjects   = ".test .tests .unittests .integrationtests"
	testClassFiles = ".java .kt .scala .groovy .cs .swift .php"
)

// IsTest reports whether a file is test code by its language's conventions.
func IsTest(file string) bool {
	dir, name := path.Split(file)
	ext := path.Ext(name)
	stem := strings.TrimSuffix(name, ext)
	ext, name = strings.ToLower(ext), strings.ToLower(name)
	for folder := range strings.SplitSeq(strings.ToLower(dir), "/") {
		if lex.Listed(folder, testFolders) || lex.HasListedSuffix(folder, testProjects) {
			return true
		}
	}
	switch {
	case lex.Listed(name, testFiles), ext == ".bats", lex.HasListedSuffix(strings.ToLower(stem), testStems):
		return true
	case lex.Listed(ext, ".rb .lua"):
		return strings.HasSuffix(name, "_spec"+ext) || strings.HasPrefix(name, "test_") || hasListedFolder(dir, "spec")
	case lex.Listed(ext, ".py .c .cc .cpp .sh"):
		return strings.HasPrefix(name, "test_")
	case lex.Listed(ext, testClassFiles):
		// The capital keeps Latest.java and Contest.cs in; ABTest is a feature.
		return lex.HasListedSuffix(stem, "Test Tests") && !lex.HasListedSuffix(stem, "ABTest AbTest")
	}
	return false
}

func hasListedFolder(dir, list string) bool {
	for folder := range strings.SplitSeq(strings.ToLower(dir), "/") {
		if lex.Listed(folder, list) {
			return true
		}
	}
	return false
}

// MayBeData reports whether a file is in a format that holds data, or in no known language.
// One that is too large to scan was then not written by hand.
func MayBeData(file string, text []byte) bool {
	s := newSource(file, text)
	return s.lang == nil || lex.Listed(s.lang.Name, "json xml yaml toml sql prose")
}
