! The demo's job: rotates a volume through a 3D texture, and checks it against a plain loop.
program rotate
    use gpushim
    implicit none
    integer, parameter :: n(3) = [56, 64, 48]
    real, allocatable :: volume(:, :, :), turned(:, :, :), padded(:, :, :)
    real :: matrix(3, 3), offset(3), centre(3), worst, moved
    type(gs_texture) :: texture
    integer :: i, j, k

    allocate (volume(n(1), n(2), n(3)), turned(n(1), n(2), n(3)))
    centre = (n + 1)/2.
    do concurrent(i=1:n(1), j=1:n(2), k=1:n(3))
        volume(i, j, k) = merge(1., 0., norm2(([i, j, k] - centre - [4, 0, 2])/[12, 24, 16]) <= 1)
    end do
    matrix = matmul(turn(3, 10.), matmul(turn(2, 30.), turn(1, 20.)))
    offset = centre - matmul(matrix, centre)

    texture = gs_upload_texture(volume, filter='linear', address='border')
    call gs_resample(texture, matrix, turned, offset=offset)
    call gs_release(texture)

    allocate (padded(0:n(1) + 1, 0:n(2) + 1, 0:n(3) + 1), source=0.)
    padded(1:n(1), 1:n(2), 1:n(3)) = volume
    worst = 0
    do k = 1, n(3)
        do j = 1, n(2)
            do i = 1, n(1)
                moved = interpolate(matmul(matrix, real([i, j, k])) + offset)
                worst = max(worst, abs(turned(i, j, k) - moved))
            end do
        end do
    end do
    ! The hardware's weights are in steps of 1/256 along each dimension.
    if (.not. worst <= 3./256) error stop 'the rotation is wrong'
    if (count(abs(turned - volume) > 0.5) < 1000) error stop 'nothing has turned'
    print '(a, i0, a)', 'rotated, with reals of ', storage_size(worst), ' bits'

contains

    function turn(axis, degrees) result(r)
        integer, intent(in) :: axis
        real, intent(in) :: degrees
        real :: r(3, 3), angle
        integer :: plane(2)
        angle = degrees*acos(-1.)/180
        plane = mod(axis + [0, 1], 3) + 1
        r = 0
        r(axis, axis) = 1
        r(plane, plane) = reshape([cos(angle), sin(angle), -sin(angle), cos(angle)], [2, 2])
    end function

    real function interpolate(at)
        real, intent(in) :: at(3)
        integer :: corner, place(3)
        interpolate = 0
        if (any(at <= 0 .or. at >= n + 1)) return
        do corner = 0, 7
            place = floor(at) + ibits(corner, [0, 1, 2], 1)
            interpolate = interpolate + &
                          product(1 - abs(at - place))*padded(place(1), place(2), place(3))
        end do
    end function
end program
