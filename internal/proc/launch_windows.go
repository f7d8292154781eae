package proc

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// release lets the group outlive us.
func (g group) release() {
	var none windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	_, _ = windows.SetInformationJobObject(windows.Handle(g), windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&none)), uint32(unsafe.Sizeof(none)))
	_ = windows.CloseHandle(windows.Handle(g))
}
