package fsutil

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// ChangeTime returns when a file or its metadata last changed, in nanoseconds. Unlike a ctime
// it can be set, but the call with which programs set a file's times moves it on instead.
func ChangeTime(path string) (int64, error) {
	stamp, err := stampOf(path, windows.FILE_FLAG_OPEN_REPARSE_POINT)
	return stamp.Changed, err
}

// Private reports whether a path is a folder; on Windows even the temporary folder is the user's own.
func Private(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// Folder is a folder to look names up in.
type Folder struct{ path string }

// OpenFolder names a folder.
func OpenFolder(path string) (Folder, error) { return Folder{path}, nil }

// Enter names a folder in this one. It refuses a symlink.
func (f Folder) Enter(name string) (Folder, error) {
	if !f.IsFolder(name) {
		return Folder{}, os.ErrNotExist
	}
	return Folder{filepath.Join(f.path, name)}, nil
}

// Close does nothing here.
func (Folder) Close() {}

// IsFolder reports whether a path below the folder is a folder, and no symlink to one.
func (f Folder) IsFolder(name string) bool { return Private(filepath.Join(f.path, name)) }

// Stamp returns the stamp of a path below the folder, and whether it could be read.
func (f Folder) Stamp(name string) (Stamp, bool) {
	stamp, err := stampOf(filepath.Join(f.path, name), windows.FILE_FLAG_OPEN_REPARSE_POINT)
	return stamp, err == nil
}

// StampOfTarget is like [Folder.Stamp], but follows a symlink.
func (f Folder) StampOfTarget(name string) (Stamp, bool) {
	stamp, err := stampOf(filepath.Join(f.path, name), 0)
	// The alias of a program from the Store cannot be followed.
	if errors.Is(err, windows.ERROR_CANT_ACCESS_FILE) {
		return f.Stamp(name)
	}
	return stamp, err == nil
}

// openToAsk opens a file or folder without reading it, and so without getting in any program's way.
func openToAsk(path string, flags uint32) (windows.Handle, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return 0, err
	}
	const share = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	flags |= windows.FILE_FLAG_BACKUP_SEMANTICS
	return windows.CreateFile(name, windows.FILE_READ_ATTRIBUTES, share, nil, windows.OPEN_EXISTING, flags, 0)
}

// basicInfo is FILE_BASIC_INFO.
type basicInfo struct {
	created, read, written, changed int64
	attributes, _                   uint32
}

func stampOf(path string, flags uint32) (Stamp, error) {
	file, err := openToAsk(path, flags)
	if err != nil {
		return Stamp{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	defer func() { _ = windows.CloseHandle(file) }()
	var info windows.ByHandleFileInformation
	var basic basicInfo
	room := (*byte)(unsafe.Pointer(&basic))
	err = errors.Join(
		windows.GetFileInformationByHandle(file, &info),
		windows.GetFileInformationByHandleEx(file, windows.FileBasicInfo, room, uint32(unsafe.Sizeof(basic))))
	return Stamp{
		Changed: nanoseconds(cmp.Or(basic.changed, basic.written)), // FAT keeps no change time
		Written: nanoseconds(basic.written),
		Size:    int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow),
		Inode:   uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow),
		Mode:    uint64(modeOf(basic.attributes)),
	}, err
}

// nanoseconds converts a count of 100 ns since 1601 to Unix time.
func nanoseconds(ticks int64) int64 {
	const until1970 = 116444736000000000
	return (ticks - until1970) * 100
}

// modeOf leaves out the attributes that backup programs and indexers set. A link has an id of its own.
func modeOf(attributes uint32) fs.FileMode {
	mode := fs.FileMode(0o666)
	if attributes&windows.FILE_ATTRIBUTE_READONLY != 0 {
		mode = 0o444
	}
	if attributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0 {
		mode |= fs.ModeDir
	}
	return mode
}
