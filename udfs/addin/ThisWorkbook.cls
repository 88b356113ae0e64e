Option Explicit

Private WithEvents host As Application

Private Sub Workbook_Open()
    Set host = Application
    If Not ActiveWorkbook Is Nothing Then DescribeOnce
End Sub

' Excel refuses to take help text while no workbook is showing, as at start-up.
Private Sub host_WorkbookActivate(ByVal Wb As Workbook)
    DescribeOnce
End Sub

Private Sub DescribeOnce()
    Set host = Nothing
    XmDescribe
    ThisWorkbook.Saved = True
End Sub
